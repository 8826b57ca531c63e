- name: a score ranks by weighted percent ranks, overall or within a category
  files:
    products.csv: |
      sku,cat,sales,returns
      a,x,100,9
      b,x,80,1
      c,y,60,5
      d,y,40,2
      e,y,,7
  config:
    products: {path: products.csv, key: sku, category: [cat]}
  steps:
    - build: "2026-03-01"
    - call: POST /select                  # b 0.667, c -0.167, d -0.25, a 0, e -0.75
      body: {rule: "", score: {parts: [{tag: sales, weight: 1}, {tag: returns, weight: -1}]}, sort: ["-_score"]}
      want: {items: [{key: "b"}, {key: "a"}, {key: "c"}, {key: "d"}, {key: "e"}]}
    - call: POST /select                  # a and c lead their categories; ties go by key
      body: {rule: "", score: {parts: [{tag: sales, weight: 1}], within: cat}, sort: ["-_score"]}
      want: {items: [{key: "a"}, {key: "c"}, {key: "b"}, {key: "d"}, {key: "e"}]}

- name: sibling features and regional tags can be selected on
  files:
    products.csv: |
      sku,style,stock
      a-s,a,3
      a-m,a,1
      a-l,a,0
      b-s,b,4
      solo,,2
    prices.csv: |
      sku,region,price
      a-s,east,10
      a-s,west,12
      b-s,east,20
  config:
    products:
      path: products.csv
      key: sku
      parent: style
      siblings: {sizes_in_stock: {fn: count, where: "stock > 0"}}
    sources: [{name: regional, path: prices.csv, key: sku, per: region}]
  steps:
    - build: "2026-03-01"
    - select: "sizes_in_stock >= 2"
      keys: ["a-s", "a-m", "a-l"]
    - select: "sizes_in_stock = 1"
      keys: ["b-s", "solo"]
    - select: "price.east <= 20 and price.west is missing"
      keys: ["b-s"]
    - call: POST /select
      body: {rule: "stock > 0"}
      want: {count: 4, parents: 3}
    - call: GET /tags
      want: {parent: style, products: 5, parents: 3}
    - call: PUT /pools/styles
      body: {rule: "", sort: ["-stock"], caps: [{per: style, max: 1}]}
    - call: POST /pools/styles/publish
      body: {force: true}
    - call: GET /pools/styles/members
      want: {keys: ["b-s", "a-s", "solo"]}
    - call: POST /query
      body: {source: regional, dimensions: [region], measures: [{name: total, fn: sum, of: price}]}
      want: {rows: [{region: east, total: 30}, {region: west, total: 12}]}

- name: regional tags are live together or singly, and formulas follow them
  files:
    products.csv: "sku\na\nb\n"
    regional.csv: "sku,region,stock,price\na,east,1,10\na,west,2,20\nb,west,0,30\n"
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: regional, path: regional.csv, key: sku, per: region}]
    tags: {stock: {live: true}, price.west: {live: true}, worth: {formula: "stock * price"}}
  steps:
    - build: "2026-03-01"
    - call: POST /live
      body: {updates: [{key: a, tags: {stock.east: 0}}, {key: b, tags: {stock.west: 2, price.west: 50}}, {key: a, tags: {price.east: 1}}]}
      want: {applied: 2, rejected: [{index: 2}]}
    - select: "stock.east = 0 and stock.west = 2 and worth.east = 0"
      keys: ["a"]
    - select: "worth.west = 100"
      keys: ["b"]
