- name: an update that comes late leaves a newer one in place
  files: {products.csv: "sku,stock\na,5\nb,5\n"}
  config:
    products: {path: products.csv, key: sku}
    tags: {stock: {type: int, live: true}}
  steps:
    - build: "2026-03-01"
    - call: POST /live
      body: {updates: [{key: a, tags: {stock: 0}, time: "2026-03-01T12:00:00Z"}]}
      want: {applied: 1, stale: 0}
    - call: POST /live
      body: {updates: [{key: a, tags: {stock: 3}, time: "2026-03-01T11:00:00Z"}]}
      want: {applied: 0, stale: 1}
    - call: POST /live
      body: {updates: [{key: b, tags: {stock: 9}, time: "2026-03-01T10:00:00Z"}, {key: b, tags: {stock: 1}, time: "2026-03-01T09:00:00Z"}]}
    - {select: "stock = 0", keys: [a]}
    - {select: "stock = 9", keys: [b]}

- name: updates outlast a rebuild from the same file, give way to a newer one, and wait for new products
  files: {products.csv: "sku,price,cost\na,10,5\nb,10,5\n"}
  config:
    products: {path: products.csv, key: sku}
    tags:
      price: {type: decimal, live: true}
      margin: {formula: (price - cost) / price}
  steps:
    - build: "2026-03-01"
    - call: POST /live
      body:
        updates:
          - {key: a, tags: {price: 20}, time: "2026-03-01T12:00:00Z"}
          - {key: b, tags: {price: cheap}}
          - {key: c, tags: {price: 50.005}}
      want: {applied: 2, stale: 0, rejected: [{index: 1}]}
    - build: "2026-03-05"
    - {select: "margin = 0.75", keys: [a]}
    - write: {products.csv: "sku,price,cost\na,10,5\nb,10,5\nc,10,5\n"}
    - build: "2026-03-06"
    - {select: "margin > 0.5 and price = 50.005", keys: [c]}
    - {select: "price = 10", keys: [a, b]}
    - call: GET /live
      want: {position: 1, waiting: 0, tags: [price, margin]}
