"""Add up several sites' ledger topics on Spark: litres at 20 °C by site and vessel.

It decodes with the published Avro schema, and checks each site's hash chain
before it prints a figure. See docs/guides/consuming.md for how to submit it.
"""

import argparse
import sys
from datetime import datetime
from pathlib import Path

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.avro.functions import from_avro

SCHEMA_FILE = Path(__file__).resolve().parent.parent.parent / "schemas/event.v1.avsc"
MARKER = b"\xc3\x01"


def single_object() -> Column:
    """Return a record's bytes as the chain hashes them, from either framing."""
    header = f.get(f.filter("headers", lambda h: h.key == "avro.fingerprint"), 0)
    fingerprint = f.unhex(header.value.cast("string"))
    confluent = f.concat(f.lit(MARKER), fingerprint, f.expr("substring(value, 6)"))
    framed = f.substring("value", 1, 2) == f.lit(MARKER)
    return f.when(framed, f.col("value")).otherwise(confluent)


def read_events(spark: SparkSession, brokers: str, topics: list[str], schema: str) -> DataFrame:
    """Return the committed events. A record that is not one has a null seq."""
    records = (
        spark.read.format("kafka")
        .option("kafka.bootstrap.servers", brokers)
        .option("kafka.isolation.level", "read_committed")
        .option("kafka.allow.auto.create.topics", "false")
        .option("subscribe", ",".join(topics))
        .option("includeHeaders", "true")
        .load()
        .select("topic", single_object().alias("data"))
    )
    event = from_avro(f.expr("substring(data, 11)"), schema, {"mode": "PERMISSIVE"})
    return records.select("topic", f.unhex(f.sha2("data", 256)).alias("hash"), event.alias("e")).select(
        "topic", "hash", "e.site", "e.seq", "e.prev_hash", "e.event_ts", "e.postings"
    )


def faults(events: DataFrame, topics: list[str]) -> list[str]:
    """Check that each topic is one unbroken ledger, of a site of its own."""
    before = events.select("topic", (f.col("seq") + 1).alias("seq"), f.col("hash").alias("expected"))
    expected = f.when(f.col("seq") == 1, f.lit(bytes(32))).otherwise(f.col("expected"))
    ledgers = (
        events.join(before, ["topic", "seq"], "left")
        .groupBy("topic")
        .agg(
            f.min("site").alias("site"),
            f.count("*").alias("records"),
            f.count_distinct(f.when(f.col("prev_hash") == expected, f.col("seq"))).alias("linked"),
        )
        .collect()
    )
    sites = [ledger.site for ledger in ledgers]
    found = [f"{topic} has no events" for topic in set(topics) - {ledger.topic for ledger in ledgers}]
    for ledger in ledgers:
        if ledger.linked != ledger.records:
            found.append(f"the hash chain of {ledger.topic} is broken: run `cellar verify`")
        if sites.count(ledger.site) > 1:
            found.append(f"{ledger.topic} is not the only ledger of {ledger.site}")
    return sorted(found)


def balances(events: DataFrame, as_of: datetime | None) -> DataFrame:
    """Sum by vessel id, which is unique only within its site; null marks a total."""
    if as_of:
        events = events.where(f.col("event_ts") <= f.lit(as_of))
    return (
        events.select("site", f.inline("postings"))
        .where(f.col("account") == "vessel")
        .rollup("site", "vessel_id")
        .agg((f.sum("ml_20c").cast("decimal(21,3)") / 1000).cast("decimal(18,3)").alias("litres_20c"))
        .orderBy(f.asc_nulls_last("site"), f.asc_nulls_last("vessel_id"))
    )


def moment(text: str) -> datetime:
    parsed = datetime.fromisoformat(text)
    if parsed.tzinfo is None:
        raise argparse.ArgumentTypeError("sites differ in time zone: give one, as in 2026-03-31T23:59:59+02:00")
    return parsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brokers", metavar="HOST:PORT")
    parser.add_argument("topics", metavar="TOPIC", nargs="+")
    parser.add_argument("--as-of", type=moment, metavar="TIME", help="event time, with its zone")
    parser.add_argument("--schema", type=Path, default=SCHEMA_FILE, metavar="FILE")
    args = parser.parse_args()

    spark = SparkSession.builder.appName("cellar group balances").getOrCreate()
    spark.sparkContext.setLogLevel("WARN")
    schema = args.schema.read_text(encoding="utf-8")
    # The topics are read once, so that what is checked is what is added up.
    events = read_events(spark, args.brokers, args.topics, schema).localCheckpoint()
    if found := faults(events, args.topics):
        sys.exit("\n".join(found))
    for row in balances(events, args.as_of).toLocalIterator():
        print(f"{row.site or 'all':<20} {row.vessel_id or 'all':<30} {row.litres_20c:>18}")


if __name__ == "__main__":
    main()
