-- Rows for examples/mappings/contents.sql.
-- volume: contents.hl
-- holds: Cuve 1 = 8000; Cuve 2 = 0; Fût 1 = 225
-- says: class: purpose | class: {value: barrel} | barrels: barrel_id | where: state == "open" | time: entered_at
-- says: operator: entered_by | kind: work | volume: 'direction == "out" ? -hl : hl' | loss: loss_hl
INSERT INTO tanks VALUES (1, 'Cuve 1', 'storage', 100), (2, 'Cuve 2', 'bottling', 50);
INSERT INTO barrels VALUES (1, 'Fût 1', 2.28);
INSERT INTO contents (id, tank_id, barrel_id, lot, hl, state) VALUES (1, 1, NULL, 'MER-25', 60, 'open'),
  (2, 1, NULL, 'CAB-25', 20, 'open'), (3, NULL, 1, 'MER-25', 2.25, 'open'), (4, 2, NULL, 'MER-24', 40, 'closed');
INSERT INTO journal (id, work, direction, tank_id, barrel_id, hl) VALUES (1, 'transfer', 'out', 1, NULL, 2.25), (2, 'transfer', 'in', NULL, 1, 2.25);
