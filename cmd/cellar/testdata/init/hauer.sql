-- An Austrian grower's home-made PHP app: lower case run together, and Unix times.
-- volume: wb_lagerung.literstand
-- holds: Zisterne 1 = 3100; Startin 4 = 560; Immervoll 2 = 0
-- says: table: wb_wein | vessel: geschirrnr | lot: weinnr | capacity: raum | where: erledigt != 1 | from: vongeschirr | to: ingeschirr | umziehen: rack
CREATE TABLE wb_geschirr (nr integer PRIMARY KEY, bez varchar(30), raum integer, keller varchar(20));
CREATE TABLE wb_wein (nr integer PRIMARY KEY, bez varchar(30), sorte varchar(30), jg integer, kmw decimal(4,1), erntemenge integer);
CREATE TABLE wb_lagerung (nr integer PRIMARY KEY, geschirrnr integer, weinnr integer, literstand integer, seit integer, erledigt smallint);
CREATE TABLE wb_tagebuch (nr integer PRIMARY KEY, wann integer, was varchar(20), vongeschirr integer, ingeschirr integer, liter integer, wer varchar(20));
CREATE TABLE wb_flaschenlager (nr integer PRIMARY KEY, weinnr integer, stueck integer, inhalt decimal(4,2));
INSERT INTO wb_geschirr VALUES (1, 'Zisterne 1', 3200, 'alt'), (2, 'Startin 4', 566, 'alt'), (3, 'Immervoll 2', 1000, 'neu');
INSERT INTO wb_wein VALUES (1, 'GV Ried Point', 'Grüner Veltliner', 2025, 18.5, 4800), (2, 'Zweigelt', 'Zweigelt', 2025, 19, 900);
INSERT INTO wb_lagerung VALUES (1, 1, 1, 3100, 1760000000, 0), (2, 3, 2, 600, 1760000000, 1), (3, 2, 2, 560, 1762000000, 0);
INSERT INTO wb_tagebuch VALUES (1, 1762000000, 'umziehen', 3, 2, 560, 'Sepp'), (2, 1762000900, 'schwefeln', 2, NULL, NULL, 'Sepp');
INSERT INTO wb_flaschenlager VALUES (1, 1, 1200, 0.75);
