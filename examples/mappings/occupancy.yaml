# The volume is on the lot's row, and a dated link table says where the lot lies.
# The app has no list of vessels, no operators and no notes. The tables are in
# occupancy.sql.
site: hillside
timezone: Europe/Berlin # of the times that the app stores without a zone
source: {url: "${CELLAR_SOURCE}"}

lots:
  - {table: wines, name: name}
volumes:
  - table: stays
    vessel: vessel # without a table of vessels, this is the name itself
    lot: wine_id
    volume: lookup("wines", wine_id).litres # a change in wines counts as one here
    where: left_at == nil
operations:
  - table: diary
    kind: work
    kinds: {addition: ignore}
    from: from_vessel
    to: to_vessel
    volume: litres
    loss: lost
    time: done_at

# Five seconds suit an app that saves a whole job at once. Where people save each
# vessel by hand, make the window as long as a slow job takes to type, such as 20m.
# The tolerance must cover what a racking or a fining loses.
pairing: {window: 5s, tolerance: 3%}

# Rules apply where the app stated nothing, and the first match wins. Keep them
# narrow: what no rule claims is an adjust, which is better than a wrong movement.
rules:
  # Vessels have no class here, so their names must tell: B-17, F3, BT1.
  # A little wine into barrels that were not empty.
  - name: barrel topping
    when: from != nil && to.name startsWith "B-" && to.litres > 0 && litres <= 100
    kind: top
  # The ullage of a barrel, typed before it is topped.
  - name: angels share
    when: from.name startsWith "B-" && to == nil && litres <= 5
    reason: evaporation
  # Only the press fills an empty fermenter, and only the line empties the bottling tank.
  - name: press into fermenter
    when: from == nil && to.name startsWith "F" && to.litres == 0 && litres >= 500
    kind: receive
  - name: bottling tank emptied
    when: to == nil && from.name startsWith "BT" && litres >= 0.99 * from.litres
    kind: bottle
