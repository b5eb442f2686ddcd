# A row per vessel and lot, in hectolitres, is closed and inserted again at each
# change. Tanks and barrels are separate tables whose ids collide, and the log has
# a row for each vessel of a job. The tables are in contents.sql.
site: hillside
timezone: Europe/Berlin # of the times that the app stores without a zone
source: {url: "${CELLAR_SOURCE}"}

vessels:
  - {table: tanks, name: name, class: purpose, capacity: capacity_hl, unit: hL}
  - {table: barrels, name: name, class: {value: barrel}, capacity: capacity_hl, unit: hL}
volumes:
  - table: contents
    vessel: {tanks: tank_id, barrels: barrel_id}
    lot: lot # without a table of lots, this is the name itself
    volume: hl
    unit: hL
    where: state == "open"
    time: entered_at
    operator: entered_by
    note: remark
operations:
  - table: journal
    kind: work
    kinds: {addition: ignore}
    # A row names one vessel, which is its source or its destination.
    from:
      tanks: 'direction == "out" ? tank_id : nil'
      barrels: 'direction == "out" ? barrel_id : nil'
    to:
      tanks: 'direction == "in" ? tank_id : nil'
      barrels: 'direction == "in" ? barrel_id : nil'
    volume: hl
    loss: loss_hl
    unit: hL
    time: done_at
    operator: done_by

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
