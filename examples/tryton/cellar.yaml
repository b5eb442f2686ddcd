# Tryton 8.2 on Postgres, with its modules stock, stock_lot and production.
#
# Tryton stores no volumes. It adds up the rows of stock_move, so there is no `volumes`
# here, and the ledger opens with the sum of the moves that are done. To use this on your
# own Tryton, replace "BULK" with what the codes of your bulk wines start with.
site: hillside
timezone: Europe/Berlin # in which a move's date begins
source: {url: "${CELLAR_SOURCE}"}

# A tank is a storage location. So are the input and output zones, in which a tanker's
# load lies between the two steps of a shipment.
vessels:
  - {table: stock_location, where: type == "storage", name: name}

lots:
  - {table: stock_lot, name: number}

operations:
  - table: stock_move
    # A move is planned first, and counts once it is done. When it is cancelled it leaves
    # this filter, and the ledger reverses it. Corks and bottled wine are moves too.
    where: state == "done" && (lookup("product_product", product).code ?? "") startsWith "BULK"

    # The types of the two locations say what a move is. Wine that goes into a production
    # is bottled if that production is for another product than bulk wine.
    kind: >-
      production_input != nil
      && !((lookup("product_product", lookup("production", production_input).product).code ?? "BULK") startsWith "BULK")
      ? "bottling"
      : lookup("stock_location", from_location).type + " to " + lookup("stock_location", to_location).type
    kinds:
      supplier to storage: receive
      storage to storage: transfer
      storage to production: blend
      production to storage: blend
      bottling: bottle
      storage to customer: dispatch
      storage to lost_found: adjust # a stock-take found less
      lost_found to storage: adjust # or more

    # Suppliers, customers and the production floor are locations, but no vessels.
    from: 'lookup("stock_location", from_location).type == "storage" ? from_location : nil'
    to: 'lookup("stock_location", to_location).type == "storage" ? to_location : nil'
    lot: lot

    # Each move has a unit of its own, whose factor gives litres.
    volume: quantity * lookup("product_uom", unit).factor

    # A production draws its inputs when it starts, and delivers its outputs when it is
    # done, which may be days later. In between, the wine is in work.
    job: production_input ?? production_output

    time: effective_date
    operator: lookup("res_user", write_uid ?? create_uid).login
    note: '(origin ?? "") startsWith "stock.inventory" ? "stock-take" : nil'
