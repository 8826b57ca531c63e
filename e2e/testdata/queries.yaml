- name: a buyer on two days, or of two brands, is one buyer in the total
  files:
    products.csv: |
      sku,brand
      a,Acme
      b,Borg
    sales.csv: |
      sku,at,buyer
      a,2026-02-01T10:00:00Z,u1
      a,2026-02-01T11:00:00Z,u1
      a,2026-02-02T10:00:00Z,u2
      b,2026-02-02T11:00:00Z,u1
      b,2026-02-02T12:00:00Z,u3
  config:
    products: {path: products.csv, key: sku}
    sources:
      - {name: sales, path: sales.csv, key: sku, time: at, features: {buyers: {fn: count_distinct, of: buyer}}}
  steps:
    - build: "2026-03-01"
    - call: POST /query
      body: {source: sales, dimensions: ["time:day"], measures: [{name: people, fn: count_distinct, of: buyer}], sort: ["time:day"]}
      want: {rows: [{"time:day": "2026-02-01", people: 1}, {"time:day": "2026-02-02", people: 3}], total: {people: 3}}
    - call: POST /query
      body: {source: sales, dimensions: [brand], measures: [{name: people, fn: count_distinct, of: buyer}], sort: [brand], limit: 1}
      want: {rows: [{brand: Acme, people: 2}], total: {people: 3}, truncated: true}

- name: the hour that comes twice is two hours, and a move or a live value applies to all history at once
  files:
    products.csv: |
      sku,department,stock
      a,Food,10
      b,Toys,5
    sales.csv: |
      sku,at,buyer,paid
      a,2025-11-02T05:30:00Z,u1,0.10
      a,2025-11-02T06:30:00Z,u1,0.20
      b,2025-11-03T04:59:59Z,u2,1.00
      gone,2025-11-03T05:00:00Z,u3,5.00
  config:
    timezone: America/New_York
    products: {path: products.csv, key: sku, category: [department]}
    sources:
      - {name: sales, path: sales.csv, key: sku, time: at, features: {buyers: {fn: count_distinct, of: buyer}}}
    tags:
      featured: {type: bool, live: true, default: false}
    rollups: {sources: {sales: [[department]]}}
  steps:
    - build: "2025-11-04"
    - call: POST /query
      body: {source: sales, dimensions: ["time:hour"], to: "2025-11-02"}
      want: {rows: [{"time:hour": "2025-11-02T01:00:00-04:00"}, {"time:hour": "2025-11-02T01:00:00-05:00"}, {"time:hour": "2025-11-02T23:00:00-05:00"}]}
    - call: POST /query
      body: {source: sales, dimensions: [department], measures: [{fn: sum, of: paid}, {fn: sum, of: stock}]}
      want:
        rows: [{department: Food, sum_paid: 0.3, sum_stock: 10}, {department: Toys, sum_paid: 1, sum_stock: 5}, {department: null, sum_paid: 5, sum_stock: 0}]
        total: {sum_paid: 6.3, sum_stock: 15}
    - call: POST /query
      body: {source: sales, dimensions: [featured], rule: "stock > 0"}
      want: {rows: [{featured: false, count: 3}]}
    - call: POST /live
      body: {updates: [{key: a, tags: {featured: true}}]}
    - call: POST /query
      body: {source: sales, dimensions: [featured], rule: "stock > 0"}
      want: {rows: [{featured: false, count: 1}, {featured: true, count: 2}]}
    - call: POST /query
      body: {source: sales, rule: featured}
      want: {total: {count: 2}}
    - call: POST /query
      body: {source: sales, dimensions: [department], measures: [{fn: count_distinct, of: buyer, name: people}]}
      want: {rows: [{department: Food, people: 1}, {department: Toys, people: 1}, {department: null, people: 1}]}
    - write:
        products.csv: |
          sku,department,stock
          a,Toys,10
          b,Toys,5
    - build: "2025-11-05"
    - call: POST /query
      body: {source: sales, dimensions: [department], measures: [{fn: count_distinct, of: buyer, name: people}]}
      want: {rows: [{department: Toys, people: 2}, {department: null, people: 1}]}
    - call: POST /builds/rollback
      body: {}
    - call: POST /query
      body: {source: sales, dimensions: [department], measures: [{fn: count_distinct, of: buyer, name: people}]}
      want: {rows: [{department: Food, people: 1}, {department: Toys, people: 1}, {department: null, people: 1}]}
