- name: a window is whole local days before the build's, across a change of clocks
  timezone: America/New_York
  files:
    products.csv: "sku\na\nb\n"
    sales.csv: |
      sku,at,value
      a,2026-03-06 23:59:59,1000
      a,2026-03-07 00:00:00,0.1
      a,2026-03-10T03:59:59Z,0.2
      a,2026-03-10T04:00:00Z,5000
      a,,7
      z,2026-03-09 10:00:00,9
      z,2026-03-09 11:00:00,9
  config:
    products: {path: products.csv, key: sku}
    sources:
      - name: sales
        path: sales.csv
        key: sku
        time: at
        features:
          revenue_3d: {fn: sum, of: value, window: 3d}
          lines: {fn: count}
          mean_3d: {fn: avg, of: value, window: 3d}
          least: {fn: min, of: value}
          last_sold: {fn: max, of: at}
          last_day: {fn: max, of: at}
          none: {fn: max, of: value, where: "value < 0"}
    tags: {last_day: {type: date}}
  types: {revenue_3d: decimal, lines: int, mean_3d: float, least: decimal, last_sold: time, last_day: date}
  rows:
    a: {revenue_3d: "0.3", lines: "3", mean_3d: "0.15", least: "0.1", last_sold: "2026-03-09T23:59:59-04:00", last_day: "2026-03-09"}
    b: {revenue_3d: "0", lines: "0"}
  sources: {sales: [7, 6, 1, 2]}
  rejects: ["sales.csv:6: the time, at, is missing"]

- name: lookups chain, never multiply rows, and serve where, of and formulas
  files:
    products.csv: "sku\na\nb\n"
    sales.csv: |
      sku,user,units,price,test
      a,01,2,1.5,no
      a,1,3,1,no
      a,1,,1,no
      a,9,5,1,no
      b,1,100,1,yes
    users.csv: |
      user,age,city
      1,20,York
      01,70,Hull
      1,66,Rome
    cities.csv: "city,country\nHull,UK\nRome,IT\n"
  config:
    products: {path: products.csv, key: sku}
    sources:
      - name: sales
        path: sales.csv
        key: sku
        where: "not test"
        lookup: [{path: users.csv, key: user}, {path: cities.csv, key: city}]
        columns: {total: {formula: units * price}, units: {default: 1}}
        features:
          senior: {fn: sum, of: units, where: "age >= 65"}
          abroad: {fn: sum, of: units, where: "country != 'UK'"}
          buyers: {fn: count_distinct, of: user}
          countries: {fn: count_distinct, of: country}
          aged: {fn: count, of: age}
          first_city: {fn: min, of: city}
          revenue: {fn: sum, of: total}
  rows:
    a: {senior: "6", abroad: "9", buyers: "3", countries: "2", aged: "3", first_city: Hull, revenue: "12"}
    b: {senior: "0", abroad: "0", buyers: "0", countries: "0", aged: "0", revenue: "0"}
  sources: {sales: [4, 4, 0, 0], sales/users.csv: [3, 2, 1, 0]}
  rejects: ["users.csv:2: the key 1 comes again"]

- name: a sum past 64 bits stays exact
  files:
    products.csv: "sku\na\n"
    big.csv: "sku,n\na,9223372036854775807\na,9223372036854775807\n"
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: big, path: big.csv, key: sku, features: {total: {fn: sum, of: n}}}]
  rows: {a: {total: "18446744073709551614"}}

- name: a source with no rows gives zeros, with or without a header
  files: {products.csv: "sku\na\n", sales.csv: "sku,at,value\n"}
  config:
    products: {path: products.csv, key: sku}
    sources:
      - {name: sales, path: sales.csv, key: sku, time: at, features: {revenue: {fn: sum, of: value, where: "value > 0", window: 7d}}}
  rows: {a: {revenue: "0"}}
  then:
    files: {sales.csv: ""}
    rows: {a: {revenue: "0"}}
    sources: {sales: [0, 0, 0, 0]}

- name: a sum of text is refused
  files: {products.csv: "sku\na\n", sales.csv: "sku,note\na,hello\n"}
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: sales, path: sales.csv, key: sku, features: {total: {fn: sum, of: note}}}]
  error: "source sales: feature total: sum needs numbers, and column note is of type string"

- name: an unknown column in a feature's where is refused
  files: {products.csv: "sku\na\n", sales.csv: "sku,units\na,1\n"}
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: sales, path: sales.csv, key: sku, features: {n: {fn: count, where: "unit > 0"}}}]
  error: did you mean "units"
