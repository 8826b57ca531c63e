- name: a dropped column still serves where, time, lookups and formulas, and is no tag
  files:
    products.csv: "sku,status,updated\na,on,2026-03-01\nb,off,2026-03-01\n"
    makers.csv: "maker,country,banned\nm1,UK,no\nm2,IT,yes\n"
  written:
    stock.parquet: "SELECT arrayJoin(['a', 'b']) AS sku, if(sku = 'a', 'm1', 'm2') AS maker, 5 AS gross, toDate32('2026-03-02') AS updated"
  config:
    products: {path: products.csv, key: sku, where: "status = 'on'", drop: [Status]}
    sources:
      - name: stock
        path: stock.parquet
        key: sku
        time: updated
        where: not banned
        drop: [maker, gross, updated]
        lookup: [{path: makers.csv, key: maker, drop: [banned]}]
        columns: {net: {formula: gross - 1}}
  rows: {a: {updated: "2026-03-01", country: UK, net: "4"}}
  sources: {products: [1, 1, 0, 0], stock: [1, 1, 0, 0]}

- name: of two columns with one name, settings mean the one that is not dropped
  files:
    products.csv: "sku\na\n"
    sales.csv: "sku,user,region,age\na,u,east,1\n"
    users.csv: "user,region,age\nu,west,70\n"
  config:
    products: {path: products.csv, key: sku}
    sources:
      - name: sales
        path: sales.csv
        key: sku
        drop: [region]
        lookup: [{path: users.csv, key: user, drop: [age]}]
        features: {place: {fn: min, of: region}, least: {fn: min, of: age}}
  rows: {a: {place: west, least: "1"}}

- name: drop covers the fields of an object, and a name that matches nothing is reported
  files:
    products.jsonl: '{"sku": "a", "internal": {"cost": 1, "note": {"en": "x"}}, "internals": 2, "secret": 3}'
  config:
    products: {path: products.jsonl, key: sku, drop: [internal, secrte], columns: {internalz: {type: int}}}
  rows: {a: {internals: "2", secret: "3"}}
  warnings: ['`columns` describes a column "internalz"', '`drop` lists a column "secrte"...did you mean "secret"']

- name: a source's columns settings reach its lookups' columns, and its formulas use each other
  shards: true
  files:
    products.csv: "sku\na\n"
    sales.csv: "sku,currency,value,blank\na,EUR,10,\na,XXX,3,\na,EUR,,\n"
    rates.csv: "currency,rate\nEUR,2\n"
  config:
    products: {path: products.csv, key: sku}
    sources:
      - name: sales
        path: sales.csv
        key: sku
        lookup: [{path: rates.csv, key: currency}]
        columns:
          rate: {default: 1}
          double: {formula: local * 2}
          local: {formula: value * rate, default: 0.5}
          nothing: {formula: blank + 1}
        features: {total: {fn: sum, of: double}, none: {fn: count, of: nothing}}
  rows: {a: {total: "47", none: "0"}}

- name: a default under a source's columns is its tag's, and may be written in the column's format
  files: {products.csv: "sku\na\nb\nc\n", stock.csv: "sku,units,due\na,1,02/03/2026\nb,,\n"}
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: stock, path: stock.csv, key: sku, columns: {units: {default: 0}}}]
    tags: {due: {format: DD/MM/YYYY, default: 01/02/2030}}
  rows:
    a: {units: "1", due: "2026-03-02"}
    b: {units: "0", due: "2030-02-01"}
    c: {units: "0", due: "2030-02-01"}

- name: a category level cannot be declared a list
  files: {products.csv: "sku,dept\na,x|y\n"}
  config:
    products: {path: products.csv, key: sku, category: [dept]}
    tags: {dept: {type: list}}
  error: this is a level of the category tree

- name: one word among a category's numbers costs no product
  files: {products.csv: "sku,dept\na,1\nb,1\nc,1\nd,1\ne,Other\n"}
  config:
    products: {path: products.csv, key: sku, category: [dept]}
  leaves: {"1": 4, Other: 1}

- name: a where may test a column that has no value yet, which keeps no type for it
  files: {products.csv: "sku,recalled,size\na,,\n", sales.csv: "sku,discount,sent,labels\na,,,\n"}
  config:
    products: {path: products.csv, key: sku, where: "not recalled and not size > 5"}
    sources:
      - name: sales
        path: sales.csv
        key: sku
        features: {odd: {fn: count, where: "discount > 0.5 or sent within 3 days or labels has any ('x')"}}
  rows: {a: {odd: "0"}}
  then:
    files: {products.csv: "sku,recalled,size\na,no,2\n"}
    types: {size: int}

- name: a null in place of an object is no tag, even in the first row
  files:
    products.jsonl: |
      {"sku": "a", "name": null}
      {"sku": "b", "name": {"en": "Tea"}}
  config:
    products: {path: products.jsonl, key: sku}
  types: {name: "", name.en: string}
