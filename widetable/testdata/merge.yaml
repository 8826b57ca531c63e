- name: sources join by key as text, and a product with no row has missing tags
  files:
    products.csv: |
      SKU,dept,aisle,price
      007,food,tea,1.5
      7,food,tea,2
      8,food,,0.25
      9,toys,cars,
    stock.jsonl: |
      {"sku": 7, "units": 0, "name": {"en": "Tea", "zh": "茶"}, "colours": ["red", "blue"]}
      {"sku": "007", "units": 300, "colours": []}
      {"sku": "404", "units": 1}
  config:
    products: {path: products.csv, key: sku, category: [dept, aisle]}
    sources: [{name: stock, path: stock.jsonl, key: sku}]
  types: {sku: string, price: decimal, units: int, name.en: string, colours: list}
  rows:
    "007": {dept: food, aisle: tea, price: "1.5", units: "300"}
    "7": {dept: food, aisle: tea, price: "2", units: "0", name.en: Tea, name.zh: 茶, colours: "[red blue]"}
    "8": {dept: food, price: "0.25"}
    "9": {dept: toys, aisle: cars}
  sources: {products: [4, 4, 0, 0], stock: [3, 3, 0, 1]}
  leaves: {food > tea: 2, food > (none): 1, toys > cars: 1}

- name: values at the ends of their types come back exactly
  files:
    products.csv: |
      sku,n,d,wide,f,day,at
      a,-9223372036854775808,-0.000000001,12345678901234567890123.123456789,-1e-300,0001-01-01,1969-12-31T23:59:59.999999Z
      b,9223372036854775807,0.30000000000000004,-5.5,1e300,9999-12-31,9999-12-31T23:59:59Z
      c,0,5,,-0.0,,
  config:
    products: {path: products.csv, key: sku}
    tags: {f: {type: float}, wide: {type: decimal}}
  rows:
    a: {n: "-9223372036854775808", d: "-0.000000001", wide: "12345678901234567890123.123456789", f: "-1e-300", day: "0001-01-01", at: "1969-12-31T23:59:59.999999Z"}
    b: {n: "9223372036854775807", d: "0.3", wide: "-5.5", f: "1e+300", day: "9999-12-31", at: "9999-12-31T23:59:59Z"}
    c: {n: "0", d: "5", f: "0"}

- name: a default fills empty cells and absent rows, and widens its tag if it must
  files:
    products.csv: |
      sku,rating,brand,blank
      a,4,Acme,
      b,,Acme,
      c,5,,
      d,5,Acme,
    stock.csv: |
      sku,units,sizes
      a,7,s|m
  config:
    products: {path: products.csv, key: sku, category: [brand]}
    sources: [{name: stock, path: stock.csv, key: sku}]
    tags:
      rating: {default: 2.5}
      brand: {default: Own}
      units: {default: -1}
      blank: {default: 3}
      sizes: {separator: "|", default: [one]}
      in_stock: {type: bool, live: true, default: true}
      risk: {type: string, live: true}
      ratng: {default: 1}
  types: {rating: decimal, blank: int, in_stock: bool, risk: string, ratng: ""}
  rows:
    a: {rating: "4", brand: Acme, blank: "3", units: "7", sizes: "[s m]", in_stock: "true"}
    b: {rating: "2.5", brand: Acme, blank: "3", units: "-1", sizes: "[one]", in_stock: "true"}
    c: {rating: "5", brand: Own, blank: "3", units: "-1", sizes: "[one]", in_stock: "true"}
    d: {rating: "5", brand: Acme, blank: "3", units: "-1", sizes: "[one]", in_stock: "true"}
  leaves: {Acme: 3, Own: 1}
  warnings: ['"ratng" that no source has; did you mean "rating"']

- name: a formula sees defaults and other formulas, and is missing where it has no value
  files:
    products.csv: |
      sku,price,cost
      a,10,7.5
      b,0,1
      c,,1
      d,8,
  config:
    products: {path: products.csv, key: sku}
    tags:
      cost: {default: 0}
      a_percent: {formula: "margin * 100", default: -1}
      margin: {formula: "(price - cost) / price"}
  types: {margin: float}
  rows:
    a: {price: "10", cost: "7.5", margin: "0.25", a_percent: "25"}
    b: {price: "0", cost: "1", a_percent: "-1"}
    c: {cost: "1", a_percent: "-1"}
    d: {price: "8", cost: "0", margin: "1", a_percent: "100"}

- name: formulas in a circle are refused
  files: {products.csv: "sku\na\n"}
  config:
    products: {path: products.csv, key: sku}
    tags: {x: {formula: y + 1}, y: {formula: x}}
  error: circle

- name: a tag in two sources is refused, with the way out
  files: {products.csv: "sku,price\na,1\n", more.csv: "sku,Price\na,2\n"}
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: more, path: more.csv, key: sku}]
  error: "both products and more have it; list it under `drop`"

- name: a misspelt category names the nearest column
  files: {products.csv: "sku,department\na,x\n"}
  config:
    products: {path: products.csv, key: sku, category: [departmnt]}
  error: did you mean "department"

- name: where and drop trim a partitioned folder, whose files may differ in columns
  files:
    products/dt=2026-03-09/region=east/1.csv: "sku,secret,status\na,x,on\nb,x,off\n"
    products/dt=2026-03-09/region=west/1.csv: "Status,sku,extra\non,c,5\non,d,\n"
    products/dt=2026-03-09/_SUCCESS: ""
    stock/dt=2026-03-09/1.csv: "sku,units\na,1\n"
    stock/dt=2026-03-09/2.csv: ""
  config:
    products: {path: "products/dt={day-1}/", key: sku, where: "status = 'on' and sku != 'd'", drop: [secret]}
    sources: [{name: stock, path: "stock/dt={day-1}", key: sku}]
  rows:
    a: {status: "on", dt: "2026-03-09", region: east, units: "1", stock.dt: "2026-03-09"}
    c: {status: "on", dt: "2026-03-09", region: west, extra: "5"}
  sources: {products: [2, 2, 0, 0]}

- name: names and values that look like SQL stay text
  files:
    products.csv: |
      k`ey,it's; DROP,{a:Int8}?,position
      a'b,x\,$1 @n,1
      c,x\,$1 @n,2
      d,x\,');--,3
      e,x\,');--,4
  config:
    products: {path: products.csv, key: "k`ey", category: ["it's; DROP"]}
  rows:
    a'b: {"it's; DROP": 'x\', "{a:Int8}?": $1 @n, position: "1"}
    c: {"it's; DROP": 'x\', "{a:Int8}?": $1 @n, position: "2"}
    d: {"it's; DROP": 'x\', "{a:Int8}?": "');--", position: "3"}
    e: {"it's; DROP": 'x\', "{a:Int8}?": "');--", position: "4"}

- name: a tag keeps its published type, but int widens to decimal
  files: {products.csv: "sku,code,size,weight,later,gone\na,A1,1,1,,x\nb,B2,2,2,,x\n"}
  config:
    products: {path: products.csv, key: sku}
  types: {code: string, size: int, weight: int}
  then:
    files: {products.csv: "sku,code,size,weight,later\na,11,1,1.5,4\nb,22,XL,2,5\n"}
    types: {code: string, size: int, weight: decimal, later: int, gone: ""}
    rejects: ['products.csv:3: size: "XL"']
    then:
      config:
        products: {path: products.csv, key: sku}
        tags: {size: {type: string}}
      types: {size: string}
      sources: {products: [2, 2, 0, 0]}

- name: a source that matches no product is reported
  files: {products.csv: "sku\n7\n", stock.csv: "sku,units\n7.0,1\n"}
  config:
    products: {path: products.csv, key: sku}
    sources: [{name: stock, path: stock.csv, key: sku}]
  sources: {stock: [1, 1, 0, 1]}
  warnings: ["stock: none of its keys is a product's"]
