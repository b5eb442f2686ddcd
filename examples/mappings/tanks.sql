-- The volume is on the vessel's row. On MySQL, write datetime for timestamp.
CREATE TABLE lots (
  id integer PRIMARY KEY,
  code varchar(40),
  grape varchar(40),
  vintage integer,
  abv decimal(4,1)
);
CREATE TABLE tanks (
  id integer PRIMARY KEY,
  code varchar(40),
  type varchar(20),
  capacity_l decimal(12,3),
  lot_id integer,
  volume_l decimal(12,3),
  temp_c decimal(5,1),
  note text,
  updated_by varchar(40)
);
CREATE TABLE operations (
  id integer PRIMARY KEY,
  op_type varchar(20),
  from_tank integer,
  to_tank integer,
  litres decimal(12,3),
  loss_l decimal(12,3),
  done_at timestamp,
  done_by varchar(40),
  note text,
  voided_at timestamp
);
