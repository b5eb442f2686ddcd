"""A winery in Tryton. Each method does one job with the buttons that a person would press."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from proteus import Model, Wizard, config  # type: ignore[import-untyped]

# Proteus builds its classes at run time from what the server describes, so they have no types.
Record = Any


@dataclass(frozen=True)
class Goods:
    """A quantity of a product, in the product's own unit unless another is given."""

    quantity: float
    product: Record
    lot: Record = None
    unit: Record = None


def new(model: str, **values: object) -> Record:
    """Returns a record that is not saved yet, with its fields filled in as the form would."""
    record = Model.get(model)()
    for name, value in values.items():
        setattr(record, name, value)
    return record


def create(model: str, **values: object) -> Record:
    record = new(model, **values)
    record.save()
    return record


def find(model: str, **values: object) -> Record:
    (record,) = Model.get(model).find([(name, "=", value) for name, value in values.items()])
    return record


def click(record: Record, *buttons: str) -> None:
    """Presses buttons in turn. Tryton commits each in a transaction of its own."""
    for button in buttons:
        record.click(button)


class Winery:
    """A new company in a Tryton database that has none."""

    def __init__(self, database_url: str) -> None:
        self.session = config.set_trytond(database_url)
        self.euro = create("currency.currency", name="Euro", code="EUR", symbol="€")
        wizard = Wizard("company.company.config")
        wizard.execute("company")
        wizard.form.party = create("party.party", name="Hillside")
        wizard.form.currency = self.euro
        wizard.execute("add")
        # The session has to log in again to work for the new company.
        self.session = config.set_trytond(database_url)

        self.warehouse = find("stock.location", code="WH")
        self.grower = create("party.party", name="Valley Growers")
        self.merchant = create("party.party", name="Harbour Wines")
        self.litre = find("product.uom", name="Liter")
        self.piece = find("product.uom", name="Unit")
        self.hectolitre = create(
            "product.uom", name="Hectoliter", symbol="hl", category=self.litre.category, factor=100
        )

    def tank(self, name: str) -> Record:
        return create("stock.location", name=name, type="storage", parent=self.warehouse.storage_location)

    def product(self, code: str, name: str, unit: Record) -> Record:
        template = create(
            "product.template",
            code=code,
            name=name,
            type="goods",
            default_uom=unit,
            producible=True,
            list_price=Decimal(1),
        )
        return template.products[0]

    def lot(self, number: str, product: Record) -> Record:
        return create("stock.lot", number=number, product=product)

    def receive(self, goods: Goods, place: Record) -> None:
        """Takes a supplier's shipment into the input zone, and puts it away."""
        shipment = new("stock.shipment.in", supplier=self.grower)
        self._add_move(shipment.incoming_moves, goods, self.grower.supplier_location, self.warehouse.input_location)
        click(shipment, "receive")
        shipment.inventory_moves[0].to_location = place
        click(shipment, "do")

    def transfer(self, goods: Goods, source: Record, target: Record) -> Record:
        """Moves goods with an internal shipment, and returns that."""
        shipment = self.plan_transfer(goods, source, target)
        click(shipment, "assign_try", "do")
        return shipment

    def plan_transfer(self, goods: Goods, source: Record, target: Record) -> Record:
        shipment = new("stock.shipment.internal", from_location=source, to_location=target)
        self._add_move(shipment.moves, goods, source, target)
        click(shipment, "wait")
        return shipment

    def start_production(self, inputs: list[tuple[Goods, Record]], output: Goods, place: Record) -> Record:
        """Draws each input from its place. The output arrives when the production's `do` is pressed."""
        floor = self.warehouse.production_location
        production = new("production", product=output.product, quantity=output.quantity)
        for goods, source in inputs:
            self._add_move(production.inputs, goods, source, floor)
        self._add_move(production.outputs, output, floor, place)
        click(production, "wait", "assign_try", "run")
        return production

    def ship(self, goods: Goods, source: Record) -> None:
        """Picks goods into the output zone, and sends them to the customer."""
        shipment = new("stock.shipment.out", customer=self.merchant)
        self._add_move(shipment.outgoing_moves, goods, self.warehouse.output_location, self.merchant.customer_location)
        click(shipment, "wait")
        shipment.inventory_moves[0].from_location = source
        click(shipment, "assign_try", "pick", "pack", "do")

    def count(self, place: Record, found: float) -> None:
        """Takes stock of a place that holds one lot."""
        inventory = create("stock.inventory", location=place)
        click(inventory, "complete_lines")
        (line,) = inventory.lines
        line.quantity = found
        click(inventory, "confirm")

    def stock(self, product: Record) -> dict[str, float]:
        """Asks Tryton how much of a product lies in each storage location that has any."""
        with self.session.set_context(product=product.id, with_childs=False):
            places = Model.get("stock.location").find([("type", "=", "storage")])
            return {place.name: place.quantity for place in places if place.quantity}

    def _add_move(self, moves: Record, goods: Goods, source: Record, target: Record) -> None:
        move = moves.new()
        move.product = goods.product
        move.lot = goods.lot
        move.unit = goods.unit or goods.product.default_uom
        move.quantity = goods.quantity
        move.from_location = source
        move.to_location = target
        if move.unit_price_required:
            move.unit_price = Decimal(1)
            move.currency = self.euro
