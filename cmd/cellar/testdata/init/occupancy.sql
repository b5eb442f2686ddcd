-- Rows for examples/mappings/occupancy.sql.
-- volume: wines.litres
-- holds: Fass 7 = 1200; Fass 8 = 600
-- says: volume: lookup("wines", wine_id).litres | where: left_at == nil | from: from_vessel | loss: lost
INSERT INTO wines VALUES (1, 'Riesling 25', 1200), (2, 'Silvaner 25', 600);
INSERT INTO stays VALUES (1, 1, 'Fass 7', NULL), (2, 2, 'Fass 8', NULL), (3, 2, 'Fass 2', '2025-11-01 10:00:00');
