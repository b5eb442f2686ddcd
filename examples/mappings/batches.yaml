# The volume is on the lot's row, in a unit of that row's own, and the row points
# to its vessel. Rows are deleted softly, thermometers fill a table of their own,
# and bottling has its own log. The tables are in batches.sql.
site: hillside
timezone: Europe/Berlin # of the times that the app stores without a zone
source: {url: "${CELLAR_SOURCE}"}

vessels:
  - {table: vessels, name: label, class: kind, capacity: capacity_l}
lots:
  - {table: batches, name: label, alcohol: abv}
volumes:
  - table: batches
    vessel: vessel_id
    lot: id # the row is its own lot
    volume: amount
    unit_column: amount_unit
    where: deleted_at == nil
temperatures:
  - {table: probe_readings, vessel: vessel_id, temperature: celsius, time: read_at}
operations:
  - table: movements
    kind: task
    kinds: {intake: receive, sale: dispatch, sulphur: ignore}
    from: from_vessel
    to: to_vessel
    volume: moved_l
    loss: lost_l
    time: done_at
    operator: lookup("staff", staff_id).name
    where: deleted_at == nil
  - table: bottle_runs
    kind: {value: bottle}
    from: vessel_id
    volume: bottles * bottle_ml / 1000
    loss: waste_l
    time: done_at
    operator: lookup("staff", staff_id).name
    where: deleted_at == nil

# A dip this close to the book gives no adjust. Small losses still add up until they show.
dip_tolerance: 0.2%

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
  # Only the press fills an empty fermenter, and only the line empties the bottling tank.
  - name: press into fermenter
    when: from == nil && to.class == "fermenter" && to.litres == 0 && litres >= 500
    kind: receive
  - name: bottling tank emptied
    when: to == nil && from.class == "bottling" && litres >= 0.99 * from.litres
    kind: bottle
