- name: every Parquet type is read exactly, and its text is cleaned
  shards: true
  written:
    products.parquet: >
      SELECT number + 7 AS sku, toBool(number = 0) AS flag, toFloat32(4.1) AS f32, [1.5, nan][number + 1] AS f64,
        toDecimal64('-1.25', 2) AS price, toDecimal128('0.1234567895', 20) AS fine,
        toDate32('2000-01-01') + 2921939 AS never, toDateTime64('2026-03-01 10:00:00.5', 3, 'UTC') AS at,
        [' é ', ''][number + 1] AS word, [['a ', 'a', ''], []][number + 1] AS items, [1, 2] AS numbers,
        CAST(('Tea', 2), 'Tuple(en String, `pack size` Int32)') AS name, map('k', 1) AS extra, 18446744073709551615 AS huge
      FROM numbers(2)
  files: {stock.csv: "sku,units\n7,3\n"}
  config:
    products: {path: products.parquet, key: sku}
    sources: [{name: stock, path: stock.csv, key: sku}]
  types: {sku: string, flag: bool, f32: float, price: decimal, never: date, at: time, items: list, name.pack size: int, huge: decimal}
  rows:
    "7": {flag: "true", f32: "4.1", f64: "1.5", price: "-1.25", fine: "0.12345679", never: "9999-12-31", at: "2026-03-01T10:00:00.5Z", word: é,
          items: "[a]", numbers: "[1 2]", name.en: Tea, name.pack size: "2", extra: '{"k":1}', huge: "18446744073709551615", units: "3"}
    "8": {flag: "false", f32: "4.1", price: "-1.25", fine: "0.12345679", never: "9999-12-31", at: "2026-03-01T10:00:00.5Z",
          numbers: "[1 2]", name.en: Tea, name.pack size: "2", extra: '{"k":1}', huge: "18446744073709551615"}

- name: an ORC file is read, with its zoneless times in the configured zone
  shards: true
  timezone: Asia/Shanghai
  written:
    products.orc: >
      SELECT ['a', 'b', 'a'][number + 1] AS sku, toInt32(number) AS n, toDecimal64('1.25', 2) AS price, toDate32('2026-03-01') AS day,
        toDateTime64('2026-03-01 10:00:00', 3, 'UTC') AS at, ['x'] AS items, CAST(tuple('Tea'), 'Tuple(en String)') AS name
      FROM numbers(3)
  config:
    products: {path: products.orc, key: sku}
  rows:
    a: {n: "2", price: "1.25", day: "2026-03-01", at: "2026-03-01T10:00:00+08:00", items: "[x]", name.en: Tea}
    b: {n: "1", price: "1.25", day: "2026-03-01", at: "2026-03-01T10:00:00+08:00", items: "[x]", name.en: Tea}
  rejects: ['products.orc:1: the key a comes again..."sku":"a"..."day":"2026-03-01"']

- name: spellings that differ only in spaces or Unicode form are one value
  written:
    products.parquet: "SELECT number AS sku, ['é', ' é', 'e\u0301\u00a0', ' '][number % 4 + 1] AS cat, ['é', 'e\u0301 '] AS items FROM numbers(12)"
  config:
    products: {path: products.parquet, key: sku, category: [cat], where: "cat = 'é' or sku = '3'"}
  leaves: {é: 9, (none): 1}

- name: declared types convert Parquet columns
  written:
    products.parquet: "SELECT 7.0 AS sku, 0.1 + 0.2 AS price, 'red| blue' AS colours, 42 AS store, 3 AS ratio"
  config:
    products: {path: products.parquet, key: sku}
    tags: {price: {type: decimal}, colours: {type: list, separator: "|"}, store: {type: string}, ratio: {type: float}}
  types: {price: decimal, colours: list, store: string, ratio: float}
  rows: {"7": {price: "0.3", colours: "[red blue]", store: "42", ratio: "3"}}

- name: a conversion that a value fails rejects its row, and other columns keep their types
  written:
    products.parquet: >
      SELECT number AS sku, ['02/03/2026', 'soon'][number + 1] AS listed, 1 AS flag, '12' AS code, toDecimal64('1.234', 3) AS price,
        0.5 AS share, ['a'] AS items, toDate32('2000-01-01') + 2921939 AS never, toDateTime('2026-03-01 10:00:00', 'UTC') AS at
      FROM numbers(2)
  config:
    products: {path: products.parquet, key: sku}
    tags: {listed: {type: date, format: DD/MM/YYYY}, flag: {type: bool}}
  types: {listed: date, flag: bool, code: string, price: decimal, share: float, items: list}
  rows:
    "0": {listed: "2026-03-02", flag: "true", code: "12", price: "1.234", share: "0.5", items: "[a]", never: "9999-12-31", at: "2026-03-01T10:00:00Z"}
  rejects: ['products.parquet:2: listed: "soon"']

- name: partitions of Parquet give columns, may gain fields, and the later file wins
  shards: true
  written:
    products/region=east/part-2.parquet: "SELECT arrayJoin(['a', 'b']) AS sku, 1 AS n"
    products/region=west/part-10.parquet: "SELECT 'a' AS sku, 2 AS n, 'x' AS added"
    sales/dt=2026-03-09/1.parquet: "SELECT 'a' AS sku, 5 AS units"
    sales/dt=2026-03-01/1.parquet: "SELECT 'a' AS sku, 7 AS units"
  config:
    products: {path: products, key: sku}
    sources: [{name: sales, path: "sales/*/*.parquet", key: sku, time: dt, features: {week: {fn: sum, of: units, window: 7d}}}]
  rows:
    a: {n: "2", added: x, region: west, week: "5"}
    b: {n: "1", region: east, week: "0"}
  rejects: ["products/region=east/part-2.parquet:1: the key a"]

- name: files of different formats and types make one source
  written:
    products/1.parquet: "SELECT 7 AS sku, 1 AS price"
    products/2.parquet: "SELECT 'b' AS sku, toDecimal32('2.5', 1) AS price"
  files: {products/3.csv: "sku,price\nc,3.75\n"}
  config:
    products: {path: products, key: sku}
  rows: {"7": {price: "1"}, b: {price: "2.5"}, c: {price: "3.75"}}

- name: a published int stays one when a file brings it as floats, and widens if they have fractions
  written: {products.parquet: "SELECT 'a' AS sku, 3 AS stock"}
  config:
    products: {path: products.parquet, key: sku}
  then:
    written: {products.parquet: "SELECT 'a' AS sku, 4.0 AS stock"}
    types: {stock: int}
    rows: {a: {stock: "4"}}
    then:
      written: {products.parquet: "SELECT 'a' AS sku, 4.5 AS stock"}
      types: {stock: decimal}
      rows: {a: {stock: "4.5"}}

- name: a date format reads a Parquet integer
  written: {products.parquet: "SELECT 'a' AS sku, 20260301 AS listed"}
  config:
    products: {path: products.parquet, key: sku}
    tags: {listed: {format: YYYYMMDD}}
  rows: {a: {listed: "2026-03-01"}}

- name: bytes that are not text are refused by name
  written: {products.parquet: "SELECT 'a' AS sku, unhex('FFFE') AS thumbnail"}
  config:
    products: {path: products.parquet, key: sku}
  error: column thumbnail holds bytes that are not UTF-8 text

- name: floats come back to the last digit, however few they have
  written:
    products.parquet: >
      SELECT number AS sku, [3., -7., NULL][number + 1] AS whole, [0.07, -1234.56, inf][number + 1] AS cents,
        [0.000001, 0.29, 4.35][number + 1] AS fine, [0.1 + 0.2, 0.5, 1.][number + 1] AS long, [1e15, 0.25, 1.][number + 1] AS large,
        [0.5, NULL, 1.][number + 1] AS filled
      FROM numbers(3)
  config:
    products: {path: products.parquet, key: sku}
    tags: {filled: {default: -0.125}}
  types: {whole: float, cents: float}
  rows:
    "0": {whole: "3", cents: "0.07", fine: "1e-06", long: "0.30000000000000004", large: "1e+15", filled: "0.5"}
    "1": {whole: "-7", cents: "-1234.56", fine: "0.29", long: "0.5", large: "0.25", filled: "-0.125"}
    "2": {fine: "4.35", long: "1", large: "1", filled: "1"}

- name: a column of nothing but nulls has no type to keep
  written:
    products.parquet: "SELECT number AS sku, CAST(NULL AS Nullable(Int32)) AS note, if(number = 1500, toInt32(1), NULL) AS rare FROM numbers(2000)"
    sales.parquet: "SELECT 1 AS sku, CAST(NULL AS Nullable(Int32)) AS coupon, 1 AS gift"
  config:
    products: {path: products.parquet, key: sku}
    sources:
      - {name: sales, path: sales.parquet, key: sku, columns: {gift: {type: bool}}, features: {used: {fn: count, of: coupon}}}
  then:
    written:
      products.parquet: "SELECT 1 AS sku, 'new' AS note, '2' AS rare"
      sales.parquet: "SELECT 1 AS sku, 'SPRING' AS coupon, 1 AS gift"
    types: {note: string, rare: int}
    rows: {"1": {note: new, rare: "2", used: "1"}}

- name: a struct may hold lists of different lengths, and a decimal 76 digits
  written:
    products.parquet: >
      SELECT 'a' AS sku, CAST((['s', 'm'], ['red'], map('k', 1)), 'Tuple(sizes Array(String), colours Array(String), more Map(String, Int32))') AS has,
        toDecimal256('1234.5', 38) AS price, toFixedString('ab', 4) AS code
  config:
    products: {path: products.parquet, key: sku}
  rows: {a: {has.sizes: "[s m]", has.colours: "[red]", has.more: '{"k":1}', price: "1234.5", code: ab}}

- name: zoneless times are read as in a text file where the clocks change
  timezone: America/New_York
  written:
    products.orc: >
      SELECT number AS sku, toDateTime64OrNull(['2026-03-08 01:59:59', '2026-03-08 02:30:00', '2026-03-08 03:00:00',
        '2025-11-02 01:30:00', '2025-11-02 02:00:00', '1960-07-01 12:00:00', NULL][number + 1], 3, 'UTC') AS at FROM numbers(7)
  config:
    products: {path: products.orc, key: sku}
  rows:
    "0": {at: "2026-03-08T01:59:59-05:00"}
    "1": {at: "2026-03-08T03:30:00-04:00"}
    "2": {at: "2026-03-08T03:00:00-04:00"}
    "3": {at: "2025-11-02T01:30:00-04:00"}
    "4": {at: "2025-11-02T02:00:00-05:00"}
    "5": {at: "1960-07-01T12:00:00-04:00"}
    "6": {}

# ClickHouse cannot write these types. The file is DuckDB's, of
# SELECT 'a' sku, time '10:30:00' opens, time '23:59:01.5' closes, timestamp '9999-12-31 00:00:00' ends
- name: a time of day is text, and a zoneless time that means never keeps its day
  timezone: America/New_York
  copied: {products.parquet: clocks.parquet}
  config:
    products: {path: products.parquet, key: sku}
  types: {opens: string, ends: time}
  rows: {a: {opens: "10:30:00", closes: "23:59:01.5", ends: "9999-12-31T00:00:00-05:00"}}

- name: a file with only nulls in a column leaves its type to the other files
  written:
    products/1.parquet: "SELECT 'a' AS sku, CAST(NULL AS Nullable(Int32)) AS code, code AS share, toInt32(1) AS size"
    products/2.parquet: "SELECT 'b' AS sku, '12' AS code, 0.5 AS share, 'XL' AS size"
  config:
    products: {path: products, key: sku}
  types: {code: string, share: float, size: string}
  rows: {a: {size: "1"}, b: {code: "12", share: "0.5", size: XL}}
