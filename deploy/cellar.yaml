# The bridge of compose.yaml: the simulated app's tables, booked to Redpanda.
site: hillside
timezone: Europe/Berlin
source: {url: "${CELLAR_SOURCE}"}
ledger: {url: "kafka://redpanda:9092/cellar.ledger", schema_registry: {url: "http://redpanda:8081"}}

vessels:
  - {table: tanks, name: code, class: type, capacity: capacity_l}
lots:
  - {table: lots, name: code, alcohol: abv, attributes: {variety: grape, vintage: vintage}}
volumes:
  - {table: tanks, vessel: id, lot: lot_id, volume: volume_l, temperature: temp_c, operator: updated_by, note: note}
operations:
  - table: operations
    kind: op_type
    kinds: {PRESS: receive, XFER: transfer, LAB: sample, SO2: ignore}
    from: from_tank
    to: to_tank
    volume: litres
    loss: loss_l
    time: done_at
    operator: done_by
    note: note
    where: voided_at == nil
