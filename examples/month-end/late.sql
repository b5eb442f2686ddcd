-- A shipment of October, whose paperwork turned up after the forms were filed.
INSERT INTO jobs (done_at, task, from_tank, to_tank, lot_id, gallons, loss, note) VALUES
  ('2025-10-28 09:00', 'SHIP', 21, NULL, 1, 600, 0, 'bill of lading 5530');
