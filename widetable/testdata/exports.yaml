- name: totals, units and a second header are passed over with a warning, and hold no build
  files:
    products.csv: |
      sku,weight
      ,kg
      a,1.5
      sku,weight
      b,2
      Total,3.5
  config:
    products: {path: products.csv, key: sku}
  rows: {a: {weight: "1.5"}, b: {weight: "2"}}
  sources: {products: [2, 2, 0, 0]}
  warnings: ["passed over products.csv line 2, as the row holds units...2 more"]

- name: a declared unit comes off numbers, and another unit is rejected
  files:
    products.csv: |
      sku,weight,tax
      a,1.5 kg,19%
      b,2KG,7 %
      c,500 g,0
  config:
    products: {path: products.csv, key: sku, columns: {tax: {type: int, unit: "%"}}}
    tags: {weight: {type: decimal, unit: kg}}
  rows: {a: {weight: "1.5", tax: "19"}, b: {weight: "2", tax: "7"}}
  rejects: ['products.csv:4: weight: "500 g"']

- name: a spreadsheet's count of days is asked about, and then read as a date
  files:
    products.csv: |
      sku,listed
      a,46095
  config:
    products: {path: products.csv, key: sku}
  error: "could be a number or a spreadsheet's way to write 2026-03-14"
  then:
    config:
      products: {path: products.csv, key: sku}
      tags: {listed: {type: date}}
    rows: {a: {listed: "2026-03-14"}}

- name: a source's time needs no asking
  files:
    products.csv: "sku\na\n"
    orders.csv: "sku,date\na,46085.5\na,45000\n"
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: orders, path: orders.csv, key: sku, time: date, features: {n: {fn: count, window: 30d}}}]
  rows: {a: {n: "1"}}

- name: variants inherit from their parent's first row, and rows with no key can be left out
  files:
    products.csv: |
      handle,brand,sku,price
      tee,Acme,s,1
      tee,,m,
      tee,,,
      tee,Borg,l,3
      mug,,one,4
      cap,Acme,,5,shifted
  config:
    products: {path: products.csv, key: sku, parent: handle, inherit: [brand], where: "sku is not missing"}
  rows:
    s: {handle: tee, brand: Acme, price: "1"}
    m: {handle: tee, brand: Acme}
    l: {handle: tee, brand: Borg, price: "3"}
    one: {handle: mug, price: "4"}
  rejects: ["products.csv:7: the row has 5 cells"]

- name: a column of paths gives the category tree, each product going by its deepest
  files:
    products.csv: |
      sku,shelves
      a,"Sale, Home > Kitchen > Mugs"
      b,Music
      c,
  config:
    products:
      path: products.csv
      key: sku
      category: [top, next]
      category_path: {column: shelves}
      columns: {shelves: {type: list, separator: ","}}
  leaves: {"Home > Kitchen": 1, "Music > (none)": 1, "(none) > (none)": 1}

- name: a misspelt column of paths is refused
  files: {products.csv: "sku,shelf\na,x > y\n"}
  config:
    products: {path: products.csv, key: sku, category: [top], category_path: {column: shelves}}
  error: 'category_path: there is no column "shelves"'

- name: a lookup joins by a column that it calls something else
  files:
    products.csv: "sku\na\n"
    orders.csv: "id,sku,customer_id\n1,a,007\n2,a,7\n"
    customers.csv: "Customers,\nID,segment\n007,VIP\n7,new\n"
  config:
    products: {path: products.csv, key: sku}
    sources:
      - name: orders
        path: orders.csv
        key: sku
        lookup: [{path: customers.csv, key: customer_id, rename: {id: customer_id}}]
        features: {vip: {fn: count, where: "segment = 'VIP'"}}
  rows: {a: {vip: "1"}}

- name: a lookup that is empty is named as why its column is unknown
  files: {products.csv: "sku\na\n", orders.csv: "sku,customer_id\na,1\n", customers.csv: ""}
  config:
    products: {path: products.csv, key: sku}
    sources:
      - name: orders
        path: orders.csv
        key: sku
        lookup: [{path: customers.csv, key: customer_id}]
        features: {vip: {fn: count, where: "segment = 'VIP'"}}
  error: 'unknown tag "segment"; lookup customers.csv is empty'

- name: a Parquet column is renamed too, but not to the name of another
  written: {products.parquet: "SELECT 'a' AS code, 2 AS n, 3 AS m"}
  config:
    products: {path: products.parquet, key: sku, rename: {code: sku, n: stock}}
  rows: {a: {stock: "2", m: "3"}}
  then:
    config:
      products: {path: products.parquet, key: code, rename: {n: m}}
    error: 'rename: the file has a column "m" already'
