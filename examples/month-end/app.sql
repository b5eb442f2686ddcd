-- A small cellar app in US gallons, as it stands on 1 October 2025. docs/guides/month-end.md takes it through that month.
CREATE TABLE lots (id integer PRIMARY KEY, code text, grape text, abv real);
CREATE TABLE tanks (
  id integer PRIMARY KEY,
  code text,
  bond text,
  lot_id integer REFERENCES lots,
  gallons real,
  temp_f real,
  dipped_at text
);
CREATE TABLE jobs (
  id integer PRIMARY KEY,
  done_at text,
  task text,
  from_tank integer REFERENCES tanks,
  to_tank integer REFERENCES tanks,
  lot_id integer REFERENCES lots,
  gallons real,
  loss real,
  note text
);

-- Saving a job moves its wine. The loss leaves the first tank on top of the gallons.
CREATE TRIGGER move_wine AFTER INSERT ON jobs BEGIN
  UPDATE tanks SET gallons = gallons - new.gallons - new.loss WHERE id = new.from_tank;
  UPDATE tanks SET gallons = gallons + new.gallons, lot_id = new.lot_id WHERE id = new.to_tank;
END;

INSERT INTO lots VALUES
  (1, 'CAB-24', 'Cabernet Sauvignon', 14.5),
  (2, 'MER-24', 'Merlot', 14),
  (3, 'CHA-24', 'Chardonnay', 13),
  (4, 'PORT-23', 'Zinfandel', 19),
  (5, 'ZIN-25', 'Zinfandel', 15);

-- Only the chilled bottling tank has a thermometer.
INSERT INTO tanks (id, code, bond, lot_id, gallons, temp_f) VALUES
  (11, 'N1', 'North', 1, 10000, NULL),
  (12, 'N2', 'North', NULL, 0, NULL),
  (13, 'N3', 'North', NULL, 0, NULL),
  (14, 'N4', 'North', 2, 1500, NULL),
  (21, 'S1', 'South', NULL, 0, NULL),
  (22, 'S2', 'South', 3, 2000, 50),
  (23, 'S3', 'South', 4, 800, NULL);
