# Every key, and every form that a value can take.
site: hillside
opening_at: 2026-01-01
timezone: Europe/Berlin
data_dir: data
source: {url: "postgres://bridge:secret@db.example:5432/cellar?sslmode=require", compare_every: 30m, accept_uncapped_log: true}
ledger:
  url: kafka://one.example:9092,two.example:9092/cellar.ledger
  tls: true
  sasl: {mechanism: SCRAM-SHA-512, username: bridge, password: secret}
  schema_registry: {url: "https://registry.example", username: bridge, password: secret, tls: true}
  replication_factor: 2

vessels:
  - &vessel {table: tanks, key: id, where: estate == 1, name: code, class: {value: tank}, capacity: size, unit: hL}
  - {<<: *vessel, table: barrels, class: {value: barrel}, attributes: {cooper: maker}}
lots:
  - {table: lots, key: [estate, code], name: code, alcohol: 12.5, attributes: {variety: grape, vintage: {value: 2025}}}
volumes:
  - table: contents
    vessel: &either {tanks: tank_id, barrels: barrel_id}
    lot: lot_id
    volume: row["Füllmenge"] # German apps
    unit_column: unit
    temperature: temp
    temperature_unit: F
    operator: lookup("users", updated_by).name
    note: note
    time: updated_at
temperatures:
  - {table: probes, vessel: *either, temperature: celsius, time: read_at}
operations:
  - table: operations
    kind: op_type
    kinds: {XFER: transfer, 007: rack, 1.50: top, True: ignore, NO: loss}
    from: {value: press}
    to: to_tank
    volume: litres
    loss: loss_l
    where: >
      voided_at == nil &&
      litres > 0
pairing: {window: 1m30s, tolerance: 1.5%}
reference: {transfer: operation}
dip_tolerance: 0.3%
rules:
  - {name: barrel topping, when: 'to.class == "barrel" && litres <= 50', kind: top, reason: topping}
reports:
  classes: [{when: 'lot.attributes.stage == "must"', class: juice}]
  lines: [{when: 'kind == "dispatch" && reason contains "taxpaid"', line: 14}]
  accounts: [variety, vintage]
