-- Names and values that mean something to YAML, to expressions or to the environment.
-- volume: tank: #1 ${HOME}.volume (l) it's: #now
-- holds: a: b # c = 10; ${HOME} = 20
CREATE TABLE "tank: #1 ${HOME}" (id integer PRIMARY KEY, "name, [x]" varchar(40), "type" varchar(40), "volume (l) it's: #now" integer, "in" integer);
CREATE TABLE "log" (id integer PRIMARY KEY, "type" varchar(60), "from tank" integer, "to tank" integer, amount integer);
INSERT INTO "tank: #1 ${HOME}" VALUES (1, 'a: b # c', 'barrel ${X} ''', 10, 1), (2, '${HOME}', 'tank', 20, 1);
INSERT INTO "log" VALUES (1, 'rack: {x} #y', 1, 2, 1), (2, 'what
site: other', 1, 2, 1), (3, 'rack
${NOPE}', 1, 2, 1), (4, 'null', 1, 2, 1);
