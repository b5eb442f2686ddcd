-- Rows for examples/mappings/tanks.sql.
-- volume: tanks.volume_l
-- holds: T1 = 5000; T2 = 0; F1 = 0; B-17 = 225.5
-- says: capacity: capacity_l | class: type | lot: lot_id | alcohol: abv | variety: grape | temperature: temp_c
-- says: operator: updated_by | XFER: transfer | SO2: ignore | from: from_tank | loss: loss_l | where: voided_at == nil
-- says: to.class == "barrel" | name: first fill | operations.op_type also holds "Z9"
INSERT INTO lots VALUES (1, 'GRE-25', 'Grenache', 2025, 13.5);
INSERT INTO tanks (id, code, type, capacity_l, lot_id, volume_l) VALUES (1, 'T1', 'tank', 6000, 1, 5000),
  (2, 'T2', 'tank', 6000, NULL, NULL), (3, 'F1', 'fermenter', 9000, NULL, 0), (17, 'B-17', 'barrel', 228, 1, 225.5);
INSERT INTO operations (id, op_type, from_tank, to_tank, litres) VALUES (1, 'XFER', 2, 1, 100), (2, 'SO2', 1, NULL, NULL),
  (3, 'rack', 1, 17, 225), (4, 'Z9', 1, 2, 1);
