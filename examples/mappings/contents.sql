-- A row per vessel and lot is closed and inserted again at each change.
-- On MySQL, write datetime for timestamp.
CREATE TABLE tanks (
  id integer PRIMARY KEY,
  name varchar(40),
  purpose varchar(20),
  capacity_hl decimal(12,5)
);
CREATE TABLE barrels (
  id integer PRIMARY KEY,
  name varchar(40),
  capacity_hl decimal(12,5)
);
CREATE TABLE contents (
  id integer PRIMARY KEY,
  tank_id integer,
  barrel_id integer,
  lot varchar(40),
  hl decimal(12,5),
  state varchar(10),
  entered_at timestamp,
  entered_by varchar(40),
  remark text
);
CREATE TABLE journal (
  id integer PRIMARY KEY,
  work varchar(20),
  direction varchar(3),
  tank_id integer,
  barrel_id integer,
  hl decimal(12,5),
  loss_hl decimal(12,5),
  done_at timestamp,
  done_by varchar(40)
);
