package setup

import "context"

// tryton stores no volumes. It adds up the moves that are done, each of which goes from one
// location to another, and suppliers, customers and the production floor are locations too.
func tryton(ctx context.Context, in *investigation, d *document) string {
	unitName := "unit"
	if !in.has("stock_move.unit") {
		unitName = "uom" // before version 7
	}
	if !in.has("stock_move.from_location", "stock_move.effective_date", "stock_move."+unitName, "stock_location.type", "product_uom.category", "product_product.template", "product_template.name") {
		return ""
	}
	in.deepenNamed(ctx, "stock_location", "product_product", "product_template", "stock_move")
	in.join("product_product.template", "product_template")
	unit, from, to := in.join("stock_move."+unitName, "product_uom"), in.join("stock_move.from_location", "stock_location"), in.join("stock_move.to_location", "stock_location")
	units := in.findVolumeUnits(unit, in.at("product_uom.category"))
	if units == nil {
		return ""
	}
	wine := in.wineOnly(shelves{
		article: in.join("stock_move.product", "product_product"), figure: in.at("stock_move.quantity"), name: to.get("name"),
		liquid: func(row int) bool { return units.has(unit.values[row]) },
		own: func(row int) bool {
			return to.get("type").values[row] == "storage" && in.at("stock_move.state").values[row] == "done"
		},
	})

	vessels := new(entry).set("table", "stock_location", "name", "name", "where", `type == "storage"`).
		because("tanks, and the zones in which a load lies between the steps of a shipment")
	d.list("vessels", "This is Tryton.", []*entry{vessels})
	moves := new(entry).set("table", "stock_move", "where", `state == "done" && `+units.isVolume(unitName)+wine("product")).
		because("a move counts once it is done, and bulk wine is what is counted by volume")
	kind := from.get("type").expr + ` + " to " + ` + to.get("type").expr
	if in.has("stock_move.production_input", "production."+unitName) {
		made := `lookup("production", production_input).` + unitName
		kind = choose(made+" != nil && !("+units.isVolume(made)+")", `"bottling"`, kind)
	}
	moves.set("kind", kind).because("the types of its locations; a production of something that is not counted by volume is a bottling").withKinds(
		"supplier to storage", "receive", "storage to supplier", "receive", "storage to storage", "transfer",
		"storage to production", "blend", "production to storage", "blend", "bottling", "bottle",
		"storage to customer", "dispatch", "customer to storage", "dispatch", "storage to lost_found", "adjust", "lost_found to storage", "adjust",
		"supplier to customer", "ignore", "supplier to drop", "ignore", "drop to customer", "ignore")
	moves.set("from", choose(from.get("type").is("storage"), from.expr, "nil"), "to", choose(to.get("type").is("storage"), to.expr, "nil"))
	if in.has("stock_move.lot", "stock_lot.number") {
		d.list("lots", "The lots of all products.", []*entry{new(entry).set("table", "stock_lot", "name", "number")})
		moves.set("lot", "lot")
	}
	factor, ofLitre := units.factor(unitName)
	moves.set("volume", "quantity * "+times(factor, 1/ofLitre)).because("each move has a unit of its own")
	if in.has("stock_move.production_input", "stock_move.production_output") {
		moves.set("job", "production_input ?? production_output").because("a production may deliver days after it has drawn")
	}
	moves.set("time", "effective_date", "note", `(origin ?? "") startsWith "stock.inventory" ? "stock-take" : nil`)
	if in.has("res_user.login") {
		moves.set("operator", `lookup("res_user", write_uid ?? create_uid).login`)
	}
	d.list("operations", "Tryton stores no volumes, and adds up its moves: they are the book.", []*entry{moves})
	return "the sum of Tryton's stock_move"
}
