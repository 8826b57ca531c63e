# assort's demo shop.
# Every name and number in it is made up. Change anything here, then run
# `assort build`. Paths are relative to this file.

# The products file says which products exist. Each column becomes a tag.
products:
  path: products.csv
  key: sku
  category: [department, category, product_type]   # the tree, top first
  title: title
  parent: style       # each size is a product of its own
  siblings:           # features over all sizes of a style
    sizes_in_stock: {fn: count, where: "stock > 0"}

sources:
  # One row per product, from the folder of the day before the build.
  - name: stock
    path: "stock/dt={day-1}/"
    key: sku
    ready: _SUCCESS   # the export is complete once this file is there
    drop: [dt]        # a name=value folder would otherwise become a tag

  # One row per product too, but only for those that have been reviewed.
  - name: reviews
    path: reviews.jsonl
    key: sku

  # Many rows per product, which features sum up. A window is that many full
  # days before the build's day; without one, all history counts.
  - name: orders
    path: orders/     # a file a day; a build reads only the new ones
    key: sku
    time: ordered_at
    lookup:           # adds the customer's columns to each order
      - {path: customers.csv, key: customer_id}
    columns:
      quantity: {type: int}
    features:
      orders_30d: {fn: count, window: 30d}
      units_7d: {fn: sum, of: quantity, window: 7d}
      units_30d: {fn: sum, of: quantity, window: 30d}
      revenue_30d: {fn: sum, of: amount, window: 30d}
      returns_30d: {fn: sum, of: quantity, window: 30d, where: "returned"}
      vip_units_30d: {fn: sum, of: quantity, window: 30d, where: "segment = 'VIP'"}
      buyers_30d: {fn: count_distinct, of: customer_id, window: 30d}
      last_sold: {fn: max, of: ordered_at}

  - name: traffic
    path: traffic/
    key: sku
    time: at
    visitors: [visitor]   # counted exactly, over any days and categories
    columns:
      amount: {type: decimal, unit: USD}
    features:
      views_7d: {fn: count, window: 7d, where: "event = 'view'"}
      views_30d: {fn: count, window: 30d, where: "event = 'view'"}
      carts_30d: {fn: count, window: 30d, where: "event = 'cart'"}

# Streams take rows as they happen. While the demo runs, it sends them.
streams:
  - name: views
    key: sku
    time: at
    keep: 7d
    features:         # live tags
      views_15m: {fn: count, window: 15m}
    alerts:
      nobody is looking: {fn: count, window: 15m, below: 1}

  # The warehouses' meters. West's power spikes once, and South's counts from zero again.
  - name: meters
    key: site
    time: read_at
    cumulative: [kwh, litres]   # queries see the use between readings
    columns:
      kwh: {type: decimal, label: Electricity, unit: kWh}
      litres: {type: int, label: Water, unit: litres}
    checks:
      not negative: "kwh >= 0 and litres >= 0"
    alerts:
      leak: {fn: sum, of: litres, window: 1h, per: site, above: 400}
      offline: {silent: 1h}

# Types are inferred. A tag needs an entry only to say more.
tags:
  sku: {label: SKU, group: Product}
  title: {label: Title, group: Product}
  department: {label: Department, group: Product}
  category: {label: Category, group: Product}
  product_type: {label: Product type, group: Product}
  brand: {label: Brand, group: Product}
  brand_tier: {label: Brand tier, group: Product}
  colours: {type: list, separator: "|", label: Colours, group: Product}
  material: {label: Material, group: Product}
  listed: {label: Listed on, group: Product}
  style: {label: Style, group: Product}
  size: {label: Size, group: Product}
  seller: {label: Seller, group: Product}
  image: {label: Picture, group: Product}

  price: {type: decimal, live: true, label: Price, group: Pricing, unit: USD}
  list_price: {label: List price, group: Pricing, unit: USD}
  cost: {label: Cost, group: Pricing, unit: USD}
  clearance: {label: On clearance, group: Pricing}
  margin: {formula: "(price - cost) / price", label: Margin, group: Pricing, description: "The share of the price left after cost"}
  discount: {formula: "1 - price / list_price", label: Discount, group: Pricing, description: "The share taken off the list price"}

  stock: {default: 0, live: true, label: In stock, group: Stock, unit: units}
  sizes_in_stock: {label: Sizes in stock, group: Stock}
  on_order: {default: 0, label: On order, group: Stock, unit: units}
  warehouse: {label: Warehouse, group: Stock}
  days_of_cover: {formula: "stock / (units_30d / 30)", label: Days of cover, group: Stock, unit: days, description: "Missing if nothing sold in 30 days"}

  rating: {label: Rating, group: Reviews, unit: stars}
  review_count: {default: 0, label: Reviews, group: Reviews}

  orders_30d: {label: "Orders, 30 days", group: Sales}
  units_7d: {label: "Units sold, 7 days", group: Sales, unit: units}
  units_30d: {label: "Units sold, 30 days", group: Sales, unit: units}
  revenue_30d: {label: "Revenue, 30 days", group: Sales, unit: USD}
  returns_30d: {label: "Units returned, 30 days", group: Sales, unit: units}
  return_rate: {formula: "returns_30d / units_30d", label: Return rate, group: Sales}
  last_sold: {label: Last sold, group: Sales}

  buyers_30d: {label: "Buyers, 30 days", group: Customers}
  vip_units_30d: {label: "Units sold to VIPs, 30 days", group: Customers, unit: units}

  views_15m: {label: "Views, 15 minutes", group: Traffic}
  views_7d: {label: "Views, 7 days", group: Traffic}
  views_30d: {label: "Views, 30 days", group: Traffic}
  carts_30d: {label: "Added to cart, 30 days", group: Traffic}
  conversion: {formula: "orders_30d / views_30d", label: Conversion, group: Traffic, description: "Orders per view, over 30 days"}
