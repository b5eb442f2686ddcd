# A winery in gallons with two bonded premises. The tables are in app.sql.
site: oakridge
timezone: America/Los_Angeles
display_unit: gal
opening_at: 2025-10-01
source: {url: "sqlite:app.db"}

vessels:
  - {table: tanks, name: code, attributes: {bond: bond}}
lots:
  - {table: lots, name: code, alcohol: abv, attributes: {variety: grape}}
volumes:
  - {table: tanks, vessel: id, lot: lot_id, volume: gallons, unit: gal, temperature: temp_f, temperature_unit: F, time: dipped_at}
operations:
  - table: jobs
    kind: task
    kinds: {PRESS: receive, RACK: rack, XFER: transfer, BOTTLE: bottle, SHIP: dispatch, TAXPAID: dispatch}
    from: from_tank
    to: to_tank
    lot: lot_id
    volume: gallons
    loss: loss
    unit: gal
    time: done_at
    note: note

limits: {jurisdiction: us}
reports:
  lines:
    - {when: 'code == "PRESS" && account == "supply"', line: 2}
    - {when: 'code == "TAXPAID" && account == "dispatch"', line: 14}
