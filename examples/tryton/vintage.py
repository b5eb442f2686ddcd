"""Installs Tryton in an empty Postgres database, and does a winery's work in it.

    python vintage.py postgresql://USER@HOST:PORT/DATABASE

After each job it prints a line of JSON with Tryton's own litres of bulk wine in each
location, and waits for Enter. Start `cellar run` after the first line, and compare.
"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from winery import Goods, Record, Winery, click


def configure(database_url: str, folder: Path) -> None:
    """Keeps Tryton to one database and one folder, whatever else this machine has set up for it."""
    for name in [name for name in os.environ if name.startswith("TRYTON")]:
        del os.environ[name]
    password_file = folder / "password"
    password_file.write_text(secrets.token_hex())
    os.environ["TRYTONPASSFILE"] = str(password_file)
    os.environ["TRYTOND_DATABASE__URI"] = database_url
    os.environ["TRYTOND_DATABASE__PATH"] = str(folder)
    os.environ["TRYTOND_EMAIL__URI"] = "smtp://"  # The default is this machine's mail server.


def install(database_url: str) -> None:
    admin = Path(sys.executable).with_name("trytond-admin")
    database = urlsplit(database_url).path.lstrip("/")
    modules = ["--update", "production", "stock_lot", "--activate-dependencies"]
    # The empty line answers its question for the administrator's email address.
    subprocess.run([admin, "--database", database, "--no-indexes", *modules], input=b"\n", stdout=sys.stderr, check=True)


def work(winery: Winery, wine: Record) -> Iterator[str]:
    """Does one job after another, and yields the name of each when it is committed."""
    cork = winery.product("CORK", "Cork", winery.piece)
    bottle = winery.product("GS-75", "Grenache-Syrah, 75 cl", winery.piece)
    grenache, syrah, cuvee = (winery.lot(number, wine) for number in ("GRE-25", "SYR-25", "GS-25"))
    t1, t2, t3, t4, store = (winery.tank(name) for name in ("T1", "T2", "T3", "T4", "Dry store"))
    winery.receive(Goods(5000, wine, grenache), t1)
    yield "opening"

    winery.receive(Goods(30, wine, syrah, winery.hectolitre), t2)
    yield "receipt"

    winery.receive(Goods(2000, cork), store)
    yield "corks"

    winery.transfer(Goods(1200, wine, grenache), t1, t3)
    yield "transfer"

    planned = winery.plan_transfer(Goods(700, wine, syrah), t2, t4)
    click(planned, "cancel")
    yield "cancelled plan"

    mistake = winery.transfer(Goods(5, wine, syrah, winery.hectolitre), t2, t4)
    yield "mistaken transfer"

    click(mistake, "cancel")
    yield "cancelled transfer"

    parts = [(Goods(2400, wine, grenache), t1), (Goods(1600, wine, syrah), t2)]
    blend = winery.start_production(parts, Goods(3980, wine, cuvee), t4)
    yield "blend begun"

    click(blend, "do")
    yield "blend done"

    supplies = [(Goods(900, wine, cuvee), t4), (Goods(1200, cork), store)]
    bottling = winery.start_production(supplies, Goods(1200, bottle), store)
    click(bottling, "do")
    yield "bottling"

    winery.ship(Goods(1000, wine, grenache), t3)
    yield "shipment"

    winery.count(t1, 1385)
    winery.count(t2, 1404)
    yield "stock-take"


def main(database_url: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        configure(database_url, Path(folder))
        install(database_url)
        winery = Winery(database_url)
        wine = winery.product("BULK-RED", "Red wine in bulk", winery.litre)
        for job in work(winery, wine):
            print(json.dumps({"job": job, "litres": winery.stock(wine)}), flush=True)
            sys.stdin.readline()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1].replace("postgres://", "postgresql://", 1))  # Tryton knows only the long name.
