-- The volume is on the lot's row, which points to its vessel.
-- On MySQL, write datetime for timestamp.
CREATE TABLE staff (
  id integer PRIMARY KEY,
  name varchar(40)
);
CREATE TABLE vessels (
  id varchar(36) PRIMARY KEY,
  label varchar(40),
  kind varchar(20),
  capacity_l decimal(12,3)
);
CREATE TABLE batches (
  id varchar(36) PRIMARY KEY,
  label varchar(40),
  abv decimal(4,1),
  vessel_id varchar(36),
  amount decimal(14,5),
  amount_unit varchar(8),
  deleted_at timestamp
);
CREATE TABLE probe_readings (
  id integer PRIMARY KEY,
  vessel_id varchar(36),
  celsius decimal(5,1),
  read_at timestamp
);
CREATE TABLE movements (
  id integer PRIMARY KEY,
  task varchar(20),
  from_vessel varchar(36),
  to_vessel varchar(36),
  moved_l decimal(12,3),
  lost_l decimal(12,3),
  staff_id integer,
  done_at timestamp,
  deleted_at timestamp
);
CREATE TABLE bottle_runs (
  id integer PRIMARY KEY,
  vessel_id varchar(36),
  bottles integer,
  bottle_ml integer,
  waste_l decimal(12,3),
  staff_id integer,
  done_at timestamp,
  deleted_at timestamp
);
