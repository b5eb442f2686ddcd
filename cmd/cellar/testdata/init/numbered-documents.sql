-- The journal names tanks by their names, and has the work only before each document's number.
-- volume: tanks.litres
-- holds: North = 900; South = 2300; East = 1200
-- says: key: name | split(document ?? "", " ")[0] | Purchase: receive | Bottling: bottle | also holds "Umlage"
-- never: Umlage: receive
CREATE TABLE tanks (id integer PRIMARY KEY, name varchar(9), capacity_l integer, litres integer);
CREATE TABLE movements (id integer PRIMARY KEY, tank_name varchar(9), litres integer, document varchar(20), done_at timestamp);
INSERT INTO tanks VALUES (1, 'North', 6000, 900), (2, 'South', 3000, 2300), (3, 'East', 3000, 1200);
INSERT INTO movements VALUES (1, 'North', 6000, 'Purchase 1', '2025-10-01 08:00:00'),
  (2, 'North', -2000, 'Umlage 2', '2025-10-02 08:00:00'), (3, 'South', 1900, 'Umlage 2', '2025-10-02 08:00:07'),
  (4, 'North', -1500, 'Umlage 3', '2025-10-03 08:00:00'), (5, 'East', 1500, 'Umlage 3', '2025-10-03 08:00:04'),
  (6, 'North', -1000, 'Umlage 4', '2025-10-04 08:00:00'), (7, 'South', 1000, 'Umlage 4', '2025-10-04 08:00:09'),
  (8, 'North', -600, 'Bottling 5', '2025-10-05 08:00:00'), (9, 'South', -600, 'Bottling 6', '2025-10-06 08:00:00'),
  (10, 'East', -300, 'Bottling 7', '2025-10-07 08:00:00');
