-- The volume is on the lot's row, and a dated link table says where the lot lies.
-- On MySQL, write datetime for timestamp.
CREATE TABLE wines (
  id integer PRIMARY KEY,
  name varchar(40),
  litres decimal(12,3)
);
CREATE TABLE stays (
  id integer PRIMARY KEY,
  wine_id integer,
  vessel varchar(40),
  left_at timestamp
);
CREATE TABLE diary (
  id integer PRIMARY KEY,
  work varchar(20),
  from_vessel varchar(40),
  to_vessel varchar(40),
  litres decimal(12,3),
  lost decimal(12,3),
  done_at timestamp
);
