-- A legacy Australian system with clipped names in capitals.
-- volume: VSL_MSTR.CUR_LTRS
-- holds: RT01 = 21500; RT02 = 0; PN-114 = 495
-- says: capacity: MAX_LTRS | lot: BLND_CD | from: FRM_VSL | to: TO_VSL | volume: TRN_LTRS | TFR: transfer | where: DEL_FLG != "Y"
CREATE TABLE "VSL_MSTR" ("VSL_CD" varchar(8) PRIMARY KEY, "VSL_DESC" varchar(40), "VSL_TYP" char(2), "MAX_LTRS" integer, "CUR_LTRS" integer,
  "DIP_CM" integer, "BLND_CD" varchar(12), "DEL_FLG" char(1), "LST_UPD_DT" timestamp, "LST_UPD_USR" varchar(8));
CREATE TABLE "BLND_MSTR" ("BLND_CD" varchar(12) PRIMARY KEY, "VNTG" integer, "VRTY" varchar(4), "TOT_LTRS" integer);
CREATE TABLE "WINE_TRN" ("TRN_NO" integer PRIMARY KEY, "TRN_TYP" char(3), "TRN_DT" timestamp, "FRM_VSL" varchar(8), "TO_VSL" varchar(8), "TRN_LTRS" integer);
CREATE TABLE "WEIGH_TKT" ("TKT_NO" integer PRIMARY KEY, "GROSS_KG" integer, "NET_KG" integer, "BLND_CD" varchar(12));
INSERT INTO "VSL_MSTR" VALUES ('RT01', 'Red cellar', 'SS', 22500, 21500, 14, '25SHZ01', 'N', NULL, 'KEV'), ('RT02', 'Red cellar', 'SS', 22500, 0, 0, NULL, 'N', NULL, 'KEV'),
  ('PN-114', 'Oak shed', 'OK', 500, 495, 1, '25SHZ01', 'N', NULL, 'SUE'), ('RT09', 'Scrapped', 'SS', 9000, 0, 0, NULL, 'Y', NULL, 'SUE');
INSERT INTO "BLND_MSTR" VALUES ('25SHZ01', 2025, 'SHZ', 21995);
INSERT INTO "WINE_TRN" VALUES (1, 'TFR', '2025-04-01 07:00:00', 'RT02', 'RT01', 21500);
INSERT INTO "WEIGH_TKT" VALUES (1, 41000, 30000, '25SHZ01');
