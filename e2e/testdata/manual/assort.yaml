# A shop with the tags, sources and streams that the docs' examples name.
products: {path: products.csv, key: sku, category: [department, category], title: title}
sources:
  - {name: stock, path: stock.csv, key: sku}
  - name: traffic
    path: traffic.csv
    key: sku
    time: at
    features:
      revenue_30d: {fn: sum, of: amount, window: 30d}
      visitors_30d: {fn: count_distinct, of: visitor, window: 30d}
tags:
  stock: {live: true}
streams:
  - {name: meters, key: meter, time: read_at, cumulative: [litres], lookup: [{path: sites.csv, key: meter}]}
