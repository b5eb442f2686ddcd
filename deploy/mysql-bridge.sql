-- The bridge gets the rights to read and to replicate, and no others.
CREATE USER bridge IDENTIFIED BY 'bridge';
GRANT SELECT, LOCK TABLES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO bridge;
