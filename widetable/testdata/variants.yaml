- name: sibling features take any tag, serve formulas, and leave a product with no parent alone
  shards: true
  files:
    products.csv: "sku,style,colour,cost\na-s,a,red,1\na-m,a,red,2\na-l,a,blue,\nb-s,b,,4\na,,red,5\nsolo,,,\n"
    stock.csv: "sku,stock\na-s,3\na-m,1\na-l,0\na,2\n"
    sales.csv: "sku,value\na-s,1.5\na-s,1.5\na-m,1\nb-s,8\n"
  config:
    products:
      path: products.csv
      key: sku
      parent: style
      siblings:
        sizes: {fn: count, where: "stock > 0"}
        takings: {fn: sum, of: revenue}
        colours: {fn: count_distinct, of: colour}
        first: {fn: min, of: sku, where: "colour = 'red'"}
        mean: {fn: avg, of: doubled}
        most: {fn: max, of: stock}
    sources:
      - {name: stock, path: stock.csv, key: sku}
      - {name: sales, path: sales.csv, key: sku, features: {revenue: {fn: sum, of: value}}}
    tags:
      doubled: {formula: "cost * 2"}
      share: {formula: "revenue / takings"}
      percent: {formula: "share * 100"}
  types: {sizes: int, takings: decimal, first: string, mean: float}
  rows:
    a-s: {style: a, colour: red, cost: "1", doubled: "2", stock: "3", revenue: "3", sizes: "2", takings: "4", colours: "2", first: a-m, mean: "3", most: "3", share: "0.75", percent: "75"}
    a-m: {style: a, colour: red, cost: "2", doubled: "4", stock: "1", revenue: "1", sizes: "2", takings: "4", colours: "2", first: a-m, mean: "3", most: "3", share: "0.25", percent: "25"}
    a-l: {style: a, colour: blue, stock: "0", revenue: "0", sizes: "2", takings: "4", colours: "2", first: a-m, mean: "3", most: "3", share: "0", percent: "0"}
    b-s: {style: b, cost: "4", doubled: "8", revenue: "8", sizes: "0", takings: "8", colours: "0", mean: "8", share: "1", percent: "100"}
    a: {colour: red, cost: "5", doubled: "10", stock: "2", revenue: "0", sizes: "1", takings: "0", colours: "1", first: a, mean: "10", most: "2"}
    solo: {revenue: "0", sizes: "0", takings: "0", colours: "0"}

- name: parents that read as decimals stay apart, and a column with no values can be counted
  files: {products.csv: "sku,style,stock\na,1.1,\nb,1.10,\n"}
  config:
    products: {path: products.csv, key: sku, parent: style, siblings: {variants: {fn: count}, sizes: {fn: count, where: "stock > 0"}}}
  rows: {a: {style: "1.1", variants: "1", sizes: "0"}, b: {style: "1.10", variants: "1", sizes: "0"}}

- name: sibling features need a parent
  config: {products: {path: products.csv, key: sku, siblings: {variants: {fn: count}}}}
  error: "need products.parent"

- name: a sibling feature cannot use another
  files: {products.csv: "sku,style\na,x\n"}
  config: {products: {path: products.csv, key: sku, parent: style, siblings: {one: {fn: count}, two: {fn: sum, of: one}}}}
  error: "products.siblings.two: one is itself worked out over siblings"

- name: per gives a tag for each value, with the settings of its column and its own
  files:
    products.csv: "sku,cost\na,5\nb,10\n"
    prices.csv: |
      sku,region,price,note
      a,east,9,old
      a,east,10,new
      a,North West,12.5,
      b,east,20,
      b,,30,
      z,east,1,
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: regional, path: prices.csv, key: sku, per: region}]
    tags:
      note: {default: none}
      note.east: {default: plain}
      markup: {formula: "price / cost"}
  types: {price.east: decimal, price: "", region: "", markup: ""}
  rows:
    a: {cost: "5", price.east: "10", price.North West: "12.5", note.east: new, note.North West: none, markup.east: "2", markup.North West: "2.5"}
    b: {cost: "10", price.east: "20", note.east: plain, note.North West: none, markup.east: "2"}
  sources: {regional: [6, 4, 2, 1]}
  rejects: ["prices.csv:2: the key a comes again further on for east", "prices.csv:6: region is missing"]
  then:
    files: {prices.csv: "sku,region,price,note\n"}
    types: {price.east: decimal, price.North West: decimal}
    warnings: ['no row has the region "North West"', 'no row has the region "east"']

- name: features are taken for each value of per, which may come from a lookup
  files:
    products.csv: "sku\na\nb\n"
    sales.csv: "sku,store,value\na,1,2\na,2,3\na,3,4\nb,1,5\nb,9,1\nz,1,1\n"
    stores.csv: "store,zone\n1,7\n2,7\n3,8\n"
  config:
    products: {path: products.csv, key: sku}
    sources:
      - {name: sales, path: sales.csv, key: sku, per: zone, lookup: [{path: stores.csv, key: store}], features: {revenue: {fn: sum, of: value}, top: {fn: max, of: value}}}
  rows:
    a: {revenue.7: "5", revenue.8: "4", top.7: "3", top.8: "4"}
    b: {revenue.7: "5", revenue.8: "0", top.7: "5"}
  sources: {sales: [6, 6, 0, 1]}
  warnings: ["some rows have no zone"]
  then:
    files: {stores.csv: "store,zone\n1,7\n2,8\n3,8\n9,8\n"}
    rows:
      a: {revenue.7: "2", revenue.8: "7", top.7: "2", top.8: "4"}
      b: {revenue.7: "5", revenue.8: "1", top.7: "5", top.8: "1"}

- name: features for each value of per keep to their windows as days are added
  files:
    products.csv: "sku\n\"a:1\"\n"
    sales/1.csv: "sku,at,channel,buyer\na:1,2026-03-08,app,x\na:1,2026-03-09,app,x\na:1,2026-03-09,w:eb,y\n"
  config:
    products: {path: products.csv, key: sku}
    sources:
      - {name: sales, path: sales/, key: sku, time: at, per: channel, features: {lines: {fn: count, window: 2d}, buyers: {fn: count_distinct, of: buyer}}}
  rows: {"a:1": {lines.app: "2", "lines.w:eb": "1", buyers.app: "1", "buyers.w:eb": "1"}}
  then:
    files: {sales/2.csv: "sku,at,channel,buyer\na:1,2026-03-10,w:eb,z\n"}
    rows: {"a:1": {lines.app: "1", "lines.w:eb": "2", buyers.app: "1", "buyers.w:eb": "2"}}

- name: per may be a folder of Parquet files, and its tags may be live
  shards: true
  files: {products.csv: "sku\na\n"}
  written:
    stock/region=east/0.parquet: "SELECT 'a' AS sku, 3 AS stock, toFloat32(0.1) AS rate"
    stock/region=west/0.parquet: "SELECT 'a' AS sku, 4 AS stock, toFloat32(0.2) AS rate"
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: stock, path: stock/, key: sku, per: region, columns: {twice: {formula: "stock * 2"}}}]
    tags: {stock: {live: true}, stock.north: {default: 0}}
  rows: {a: {stock.east: "3", stock.west: "4", stock.north: "0", rate.east: "0.1", rate.west: "0.2", twice.east: "6", twice.west: "8"}}
  warnings: ['no row has the region "north"']

- name: values of per that differ only in letter case are refused
  files: {products.csv: "sku\na\n", prices.csv: "sku,region,price\na,East,1\na,east,2\n"}
  config: {products: {path: products.csv, key: sku}, sources: [{name: regional, path: prices.csv, key: sku, per: region}]}
  error: 'region has both "East" and "east"'

- name: per takes a hundred values and no more
  files: {products.csv: "sku\na\n"}
  written: {prices.parquet: "SELECT 'a' AS sku, number AS store, 1 AS price FROM numbers(100)"}
  config: {products: {path: products.csv, key: sku}, sources: [{name: regional, path: prices.parquet, key: sku, per: store}]}
  types: {price.99: int}
  then:
    written: {prices.parquet: "SELECT 'a' AS sku, number AS store, 1 AS price FROM numbers(101)"}
    error: store has more than 100 values
