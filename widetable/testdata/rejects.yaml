- name: every bad row is kept with its file, line and reason, and the last of a key wins
  shards: true
  files:
    products/1.csv: |
      sku,price
      a,1
      ,2
      b,cheap
      c,3,extra
      a,4
      d,5
    products/2.csv: |
      sku,price
      d,6
      e,7
      e,dear
  config:
    products: {path: products, key: sku}
    tags: {price: {type: int}}
  rows: {a: {price: "4"}, d: {price: "6"}, e: {price: "7"}}
  sources: {products: [9, 3, 6, 0]}
  rejects:
    - "products/1.csv:2: the key a comes again...<a,1>"
    - "products/1.csv:3: the key, sku, is missing <,2>"
    - 'products/1.csv:4: price: "cheap"...<b,cheap>'
    - "products/1.csv:5: ...<c,3,extra>"
    - "products/1.csv:7: the key d comes again"
    - 'products/2.csv:4: price: "dear"'

- name: where drops a faulty row only if the fault cannot be the cause
  files:
    products.csv: |
      sku,stock,price
      a,1,1
      b,0,cheap
      c,many,1
      d,1,1,1
      a,0,2
  config:
    products: {path: products.csv, key: sku, where: "stock > 0"}
    tags: {stock: {type: int}, price: {type: int}}
  rows: {a: {stock: "1", price: "1"}}
  sources: {products: [3, 1, 2, 0]}
  rejects: ["products.csv:4: stock", "products.csv:5: "]

- name: a key that the search engine could not take is rejected
  written:
    products.parquet: "SELECT arrayJoin(['a', repeat('k', 513), ' ']) AS sku"
  config:
    products: {path: products.parquet, key: sku}
  sources: {products: [3, 1, 2, 0]}
  rejects: ["products.parquet:2: the key is longer than 512", "products.parquet:3: the key, sku, is missing"]

- name: a key that is not in the file names the nearest column
  written: {products.parquet: "SELECT 1 AS sku_id"}
  config:
    products: {path: products.parquet, key: skuid}
  error: 'source products: key: there is no column "skuid"; did you mean "sku_id"'
