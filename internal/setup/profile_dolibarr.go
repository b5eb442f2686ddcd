package setup

import (
	"context"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// dolibarr keeps a row for each product and warehouse, divided into batches where a product has
// them, and a signed movement for each change. Its tables have a prefix, as a rule llx_.
func dolibarr(ctx context.Context, in *investigation, d *document) string {
	movements := firstOf(filter(in.tables, func(t *table) bool { return strings.HasSuffix(t.name, "stock_mouvement") }))
	if movements == nil {
		return ""
	}
	p := strings.TrimSuffix(movements.name, "stock_mouvement")
	if !in.has(p+"product_stock.reel", p+"stock_mouvement.type_mouvement", p+"stock_mouvement.origintype", p+"entrepot.ref", p+"product.fk_unit", p+"c_units.short_label") {
		return ""
	}
	in.deepenNamed(ctx, p+"entrepot", p+"product", p+"product_stock")
	product := in.join(p+"product_stock.fk_product", p+"product")
	in.join(p+"product.fk_unit", p+"c_units")
	units := in.dolibarrUnits(product)
	wine := in.wineOnly(shelves{
		article: product, figure: in.at(p + "product_stock.reel"), name: in.join(p+"product_stock.fk_entrepot", p+"entrepot").get("ref"),
		liquid: func(row int) bool { return units(product).sizes[units(product).values[row]] > 0 },
	})
	isWine := func(product *column) string {
		return units(product).is(units(product).liquid()...) + wine(product.expr)
	}

	d.list("vessels", "This is Dolibarr. A tank is a warehouse.", []*entry{new(entry).set("table", p+"entrepot", "name", "ref")})
	whole := new(entry).set("table", p+"product_stock", "vessel", "fk_entrepot", "lot", product.get("ref").expr, "volume", "reel", "unit_column", units(product).spelled())
	volumes, lot := []*entry{whole}, product.get("ref").expr
	if in.has(p+"product_batch.qty", p+"product.tobatch", p+"stock_mouvement.batch") {
		stock := in.join(p+"product_batch.fk_product_stock", p+"product_stock")
		batches := new(entry).set("table", p+"product_batch", "vessel", stock.get("fk_entrepot").expr, "lot", "batch", "volume", "qty").
			set("unit_column", units(stock.get("fk_product")).spelled(), "where", isWine(stock.get("fk_product"))+" && "+stock.get("fk_product").get("tobatch").orZero()+" > 0")
		volumes, lot = append(volumes, batches), choose(`(batch ?? "") != ""`, "batch", lot)
		whole.set("where", isWine(product)+" && "+product.get("tobatch").orZero()+" == 0").because("the wine of the other products is in their batches")
	} else {
		whole.set("where", isWine(product))
	}
	d.list("volumes", "The rows that store how much wine there is now. Bulk wine is what is counted by volume.", volumes)

	kind := `(origintype ?? "") == "" ? string(type_mouvement) : origintype`
	if in.has(p + "mrp_mo.fk_product") {
		made := in.join(p+"stock_mouvement.fk_origin", p+"mrp_mo")
		in.join(p+"mrp_mo.fk_product", p+"product")
		kind = choose(`origintype == "mo" && !(`+isWine(made.get("fk_product"))+")", `"bottling"`, kind)
	}
	moved := in.join(p+"stock_mouvement.fk_product", p+"product")
	e := new(entry).set("table", movements.name, "where", isWine(moved), "kind", kind).
		because("its document, or else its type; a movement by hand that has no other half is an adjust").withKinds(
		"0", "transfer", "1", "transfer", "2", "dispatch", "3", "receive", "order_supplier", "receive", "invoice_supplier", "receive", "reception", "receive",
		"shipping", "dispatch", "commande", "dispatch", "facture", "dispatch", "stocktransfer", "transfer", "StockTransfer@product/stock/stocktransfer", "transfer",
		"mo", "blend", "bottling", "bottle", "inventory", "adjust")
	e.set("vessel", "fk_entrepot", "lot", lot, "volume", "value", "unit_column", units(moved).spelled(), "job", `origintype == "mo" ? fk_origin : nil`, "time", "datem", "note", "label")
	if in.has(p + "user.login") {
		e.set("operator", lookupExpr(in.at(p+"user.login"), "fk_user_author"))
	}
	d.list("operations", "The movements of stock.", []*entry{e})
	return "Dolibarr's " + p + "product_stock.reel"
}

// dolibarrUnits returns the unit of the product that a column refers to. Units are an option in Dolibarr, so without them it asks.
func (in *investigation) dolibarrUnits(stocked *column) func(product *column) *unitColumn {
	unit, sizes := stocked.get("fk_unit"), map[string]float64{}
	for _, key := range unit.target.values {
		if _, factor := unitOfSize(in.unitSize(unit, key)); in.unitSize(unit, key) > 0 && factor == 1 {
			sizes[key] = in.unitSize(unit, key)
		}
	}
	if unit.origin.share(func(key string) bool { return sizes[key] > 0 }) > 0 {
		return func(product *column) *unitColumn { return &unitColumn{product.get("fk_unit"), sizes} }
	}
	products := stocked.target.table
	wines := filter(products.key.values, func(key string) bool {
		words := in.speech.PhraseOf(describeRow(products, products.key.row(key), 0))
		return words.Has(vocabulary.Drink) && !words.Has(vocabulary.Bottles, vocabulary.Format, vocabulary.Supplies)
	})
	in.confirm(fmt.Sprintf("No product has a unit of volume, so these were taken to be bulk wine, in litres: %s.", some(quoted(collect(wines, stocked.captionOf)))),
		"give the wines a unit in Dolibarr, and run init again")
	sizes = map[string]float64{"0": 1}
	for _, key := range wines {
		sizes[key] = 1
	}
	return func(product *column) *unitColumn { return &unitColumn{product, sizes} }
}
