# The volume is on the vessel's row, and the app keeps a from/to log when people
# remember to. The tables are in tanks.sql.
site: hillside
timezone: Europe/Berlin # of the times that the app stores without a zone
source: {url: "${CELLAR_SOURCE}"}

vessels:
  - {table: tanks, name: code, class: type, capacity: capacity_l}
lots:
  - {table: lots, name: code, alcohol: abv, attributes: {variety: grape, vintage: vintage}}
volumes:
  - table: tanks
    vessel: id
    lot: lot_id
    volume: volume_l
    temperature: temp_c # NULL where there is no thermometer
    operator: updated_by
    note: note
operations:
  - table: operations
    kind: op_type
    # Codes that already are kinds, such as rack, need no entry.
    kinds: {PRESS: receive, XFER: transfer, LAB: sample, SO2: ignore}
    from: from_tank
    to: to_tank
    volume: litres
    loss: loss_l
    time: done_at
    operator: done_by
    note: note
    where: voided_at == nil # voiding a row reverses its event

# Five seconds suit an app that saves a whole job at once. Where people save each
# vessel by hand, make the window as long as a slow job takes to type, such as 20m.
# The tolerance must cover what a racking or a fining loses.
pairing: {window: 5s, tolerance: 3%}

# Rules apply where the app stated nothing, and the first match wins. Keep them
# narrow: what no rule claims is an adjust, which is better than a wrong movement.
rules:
  # A little wine into barrels that were not empty.
  - name: barrel topping
    when: from != nil && to.class == "barrel" && to.litres > 0 && litres <= 100
    kind: top
  # The ullage of a barrel, typed before it is topped.
  - name: angels share
    when: from.class == "barrel" && to == nil && litres <= 5
    reason: evaporation
  # A note counts only in the change that wrote it.
  - name: receipt by note
    when: from == nil && note matches "(?i)^(press|received)"
    kind: receive
  - name: bottling by note
    when: to == nil && note matches "(?i)^bottled"
    kind: bottle
  - name: sale by note
    when: to == nil && note matches "(?i)^sold"
    kind: dispatch
  - name: sample by note
    when: to == nil && litres <= 5 && note matches "(?i)sample"
    kind: sample
  # Only the press fills an empty fermenter, and only the line empties the bottling tank.
  - name: press into fermenter
    when: from == nil && to.class == "fermenter" && to.litres == 0 && litres >= 500
    kind: receive
  - name: bottling tank emptied
    when: to == nil && from.class == "bottling" && litres >= 0.99 * from.litres
    kind: bottle
