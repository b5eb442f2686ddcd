package setup

import (
	"cmp"
	"context"
	"strings"
)

// odoo keeps a quant for each product, lot and location, in the product's unit. A move line
// that is done has changed two of them. Suppliers, customers, scrap and production are locations.
func odoo(ctx context.Context, in *investigation, d *document) string {
	if !in.has("stock_quant.quantity", "stock_move_line.location_dest_id", "stock_move_line.state", "stock_location.usage",
		"product_product.product_tmpl_id", "product_template.uom_id", "uom_uom.factor") {
		return ""
	}
	in.deepenNamed(ctx, "stock_location", "product_product", "product_template", "stock_quant")
	in.join("product_product.product_tmpl_id", "product_template")
	in.join("product_template.uom_id", "uom_uom")
	product, place := in.join("stock_quant.product_id", "product_product"), in.join("stock_quant.location_id", "stock_location")
	unit := product.get("product_tmpl_id").get("uom_id")
	units := in.odooUnits(unit)
	if units == nil {
		return ""
	}
	wine := in.wineOnly(shelves{
		article: product, figure: in.at("stock_quant.quantity"), name: place.get("name"),
		liquid: func(row int) bool { return units.has(unit.values[row]) }, own: func(row int) bool { return place.get("usage").values[row] == "internal" },
	})
	isWine := units.isVolume(unit.expr) + wine("product_id")

	vessels := new(entry).set("table", "stock_location", "name", "name", "where", `usage in ["internal", "transit"]`)
	d.list("vessels", "This is Odoo. A tank is a location.", []*entry{vessels})
	lot := ""
	if lots := cmp.Or(in.table("stock_lot"), in.table("stock_production_lot")); lots != nil {
		lot = "lot_id"
		d.list("lots", "The lots of all products.", []*entry{new(entry).set("table", lots.name, "name", "name")})
	}
	quants := new(entry).set("table", "stock_quant", "vessel", "location_id", "lot", lot, "volume", in.odooLitres(units, "quantity", unit.expr)).
		because("a quant is in its product's unit").
		set("where", place.get("usage").is("internal", "transit")+" && "+isWine).because("bulk wine is what is counted by volume")
	d.list("volumes", "The rows that store how much wine there is now.", []*entry{quants})
	d.list("operations", "The moves, line by line.", []*entry{in.odooMoves(units, isWine, lot)})
	return "Odoo's stock_quant.quantity"
}

// odooUnits finds the units of volume. Since version 19 they have no category, and descend from one unit.
func (in *investigation) odooUnits(used *column) *volumeUnits {
	if category := in.at("uom_uom.category_id"); category != nil {
		return in.findVolumeUnits(used, category)
	}
	path := in.at("uom_uom.parent_path")
	if path == nil {
		return nil
	}
	units := in.findVolumeUnits(used, derived(path.table, "root", "", func(row int) string { return firstOf(strings.Split(path.values[row], "/")) }))
	if units != nil {
		units.categoryOf = func(key string) string { return "split(" + lookupExpr(path, key) + ` ?? "", "/")[0]` }
	}
	return units
}

// odooLitres converts a figure. Up to version 18 a factor says how many of a unit make the reference, and since then how large it is.
func (in *investigation) odooLitres(units *volumeUnits, figure, unit string) string {
	factor, ofLitre := units.factor(unit)
	if in.has("uom_uom.category_id") {
		return times(figure, ofLitre) + " / " + factor
	}
	return figure + " * " + times(factor, 1/ofLitre)
}

func (in *investigation) odooMoves(units *volumeUnits, isWine, lot string) *entry {
	from, to := in.join("stock_move_line.location_id", "stock_location"), in.join("stock_move_line.location_dest_id", "stock_location")
	own := func(place *column) string {
		return choose(place.get("usage").is("internal", "transit"), place.expr, "nil")
	}
	move := func(name string) string { return `lookup("stock_move", move_id).` + name }
	kind := from.get("usage").expr + ` + " to " + ` + to.get("usage").expr
	if in.has("stock_move.scrap_id") {
		kind = choose(move("scrap_id")+" != nil", `"scrap"`, kind)
	} else if in.has("stock_location.scrap_location") {
		kind = choose(to.get("scrap_location").is("true"), `"scrap"`, kind)
	}
	job := ""
	if in.has("stock_move.raw_material_production_id", "stock_move.production_id", "mrp_production.product_uom_id") {
		made := `lookup("mrp_production", ` + move("raw_material_production_id") + ").product_uom_id"
		kind = choose(made+" != nil && !("+units.isVolume(made)+")", `"bottling"`, kind)
		job = move("raw_material_production_id") + " ?? " + move("production_id")
	}
	figure := "quantity"
	if in.has("stock_move_line.qty_done") {
		figure = "qty_done" // before version 17
	}
	e := new(entry).set("table", "stock_move_line", "where", `state == "done" && `+isWine, "kind", kind).
		because("the usages of its locations; an order that makes something which is not counted by volume is a bottling").withKinds(
		"supplier to internal", "receive", "internal to supplier", "receive", "internal to internal", "transfer", "internal to transit", "transfer",
		"transit to internal", "transfer", "internal to production", "blend", "production to internal", "blend", "bottling", "bottle", "scrap", "loss",
		"internal to customer", "dispatch", "customer to internal", "dispatch", "internal to inventory", "adjust", "inventory to internal", "adjust",
		"supplier to customer", "ignore")
	e.set("from", own(from), "to", own(to), "lot", lot, "volume", in.odooLitres(units, figure, "product_uom_id"), "job", job)
	e.set("time", `row["date"].Format("2006-01-02T15:04:05") + "Z"`).because("Odoo's times are in UTC")
	if in.has("res_users.login", "stock_move_line.write_uid") {
		e.set("operator", `lookup("res_users", write_uid).login`)
	}
	return e
}
