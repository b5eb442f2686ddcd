-- Rows for examples/mappings/batches.sql.
-- volume: batches.amount
-- holds: Tank A = 1000; Tank B = 0; Drum D = 189.271
-- says: lot: id | unit_column: amount_unit | where: deleted_at == nil | temperature: celsius | kind: task | intake: receive
-- says: operator: lookup("staff", staff_id).name | kind: {value: bottle} | volume: bottles * bottle_ml / 1000 | loss: waste_l
INSERT INTO staff VALUES (1, 'mara');
INSERT INTO vessels VALUES ('va', 'Tank A', 'tank', 2000), ('vb', 'Tank B', 'tank', 2000), ('vd', 'Drum D', 'drum', 200);
INSERT INTO batches VALUES ('b1', 'Perry 25', 6, 'va', 1000, 'L', NULL), ('b2', 'Cider 25', 7, 'vd', 50, 'gal', NULL),
  ('b0', 'Old', 7, 'vb', 120, 'L', '2025-01-01 00:00:00');
INSERT INTO movements VALUES (1, 'intake', NULL, 'va', 1000, NULL, 1, '2025-10-01 08:00:00', NULL);
