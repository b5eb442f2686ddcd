package setup

import (
	"context"
	"fmt"
	"strings"
)

// erpnext keeps a bin for each item and warehouse, and a signed ledger entry for each
// change of one. A voucher's entries are written together, and all are marked when it is cancelled.
func erpnext(ctx context.Context, in *investigation, d *document) string {
	const entries = "tabStock Ledger Entry"
	if !in.has("tabBin.actual_qty", entries+".actual_qty", entries+".is_cancelled", "tabItem.stock_uom", "tabWarehouse.warehouse_name", "tabStock Entry.purpose") ||
		in.at(entries+".is_cancelled").isText() { // Before version 13, cancelled entries were deleted.
		return ""
	}
	in.deepenNamed(ctx, "tabWarehouse", "tabItem", "tabBin")
	item := in.join("tabBin.item_code", "tabItem")
	units := &unitColumn{column: item.get("stock_uom"), sizes: map[string]float64{"Litre": 1}}
	for _, name := range filter(in.at("tabItem.stock_uom").distinct(), func(name string) bool { return in.sizeOf(name) > 0 }) {
		units.sizes[name] = in.sizeOf(name)
	}
	wine := in.wineOnly(shelves{
		article: item, figure: in.at("tabBin.actual_qty"), name: in.join("tabBin.warehouse", "tabWarehouse").get("warehouse_name"),
		liquid: func(row int) bool { return units.sizes[units.values[row]] > 0 },
	})
	isWine := units.is(units.liquid()...) + wine("item_code")

	d.list("vessels", "This is ERPNext. A tank is a warehouse.", []*entry{new(entry).set("table", "tabWarehouse", "name", "warehouse_name", "where", "is_group != 1")})
	bins := new(entry).set("table", "tabBin", "vessel", "warehouse", "lot", "item_code").because("a bin does not tell batches apart").
		set("volume", "actual_qty", "unit_column", units.spelled(), "where", isWine).because("bulk wine is what is counted by volume")
	d.list("volumes", "The rows that store how much wine there is now.", []*entry{bins})

	voucher := func(name string) string { return `lookup("tabStock Entry", voucher_no).` + name }
	purpose := voucher("purpose")
	if in.has("tabBOM.uom", "tabStock Entry.bom_no") {
		made := `lookup("tabBOM", ` + voucher("bom_no") + ").uom"
		bottles := fmt.Sprintf(`%s in ["Manufacture", "Repack"] && %s not in [nil, %s]`, purpose, made, strings.Join(quoted(units.liquid()), ", "))
		purpose = choose(bottles, `"Bottling"`, purpose)
	}
	e := new(entry).set("table", entries, "where", "is_cancelled != 1 && "+isWine).
		set("kind", choose(`voucher_type == "Stock Entry"`, purpose, choose(`voucher_type == "Stock Reconciliation" && actual_qty == 0`, `"Count"`, "voucher_type"))).
		because("the voucher; one whose bill of materials makes something that is not counted by volume is a bottling").withKinds(
		"Purchase Receipt", "receive", "Purchase Invoice", "receive", "Material Receipt", "receive", "Material Transfer", "transfer",
		"Material Transfer for Manufacture", "transfer", "Manufacture", "blend", "Repack", "blend", "Bottling", "bottle",
		"Delivery Note", "dispatch", "Sales Invoice", "dispatch", "Material Issue", "adjust", "Stock Reconciliation", "adjust", "Count", "observe")
	e.doubt("A Material Issue is an adjust, since nothing says whether it was a sample or a loss. So is a Repack without a bill of materials that bottles wine.")
	e.set("vessel", "warehouse", "lot", "item_code", "volume", `voucher_type == "Stock Reconciliation" && actual_qty == 0 ? qty_after_transaction : actual_qty`).
		because("a count has only the volume that it found").set("unit_column", units.spelled())
	time := `posting_date.Format("2006-01-02 ") + posting_time`
	if in.has(entries + ".posting_datetime") {
		time = "posting_datetime"
	}
	d.list("operations", "The stock ledger.", []*entry{e.set("time", time, "operator", "owner", "note", "voucher_no")})
	return "ERPNext's tabBin.actual_qty"
}
