-- The month's jobs, and a dip on its last day that nobody gave a reason for.
INSERT INTO jobs (done_at, task, from_tank, to_tank, lot_id, gallons, loss, note) VALUES
  ('2025-10-03 09:00', 'PRESS',   NULL, 13,   5, 4000,   0, 'block 7'),
  ('2025-10-07 09:00', 'RACK',    11,   12,   1, 9900, 100, 'off the lees'),
  ('2025-10-14 09:00', 'XFER',    12,   21,   1, 3000,   5, 'transfer record 118'),
  ('2025-10-20 09:00', 'BOTTLE',  22,   NULL, 3, 1200,   0, 'bottling run 31'),
  ('2025-10-22 09:00', 'SHIP',    22,   NULL, 3,  500,   0, 'bill of lading 5521'),
  ('2025-10-24 09:00', 'TAXPAID', 23,   NULL, 4,   50,   0, 'kegs for the tasting room');

UPDATE tanks SET gallons = 1488, dipped_at = '2025-10-31 16:00' WHERE code = 'N4';
