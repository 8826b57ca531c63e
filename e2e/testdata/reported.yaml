# Situations that have tripped up selection tools. cases_test.go describes the format.

- name: a negated list test is the exact complement
  files:
    products.csv: |
      sku,rooms
      a,hall|patio
      b,hall|attic
      c,attic
      d,
  config:
    products: {path: products.csv, key: sku}
    tags:
      rooms: {type: list, separator: "|"}
  steps:
    - build: "2026-03-01"
    - select: "rooms has any ('hall', 'patio')"
      keys: ["a", "b"]
    - select: "rooms has none ('hall', 'patio')"       # b's other room does not let it in
      keys: ["c", "d"]
    - select: "not rooms has all ('hall', 'patio')"
      keys: ["b", "c", "d"]
    - select: "not (rooms has none ('attic'))"
      keys: ["b", "c"]
    - select: "rooms is missing"
      keys: ["d"]

- name: not contains drops the matches and keeps missing text
  files:
    products.csv: |
      sku,title,brand
      a,Sample kettle,Acme
      b,Steel kettle,Acme
      c,,Acme
      d,Mug (SAMPLES),Borg
  config:
    products: {path: products.csv, key: sku, title: title}
  steps:
    - build: "2026-03-01"
    - select: "title contains 'sample'"
      keys: ["a", "d"]
    - select: "title not contains 'sample'"
      keys: ["b", "c"]
    - select: "title not contains 'sample' and title not contains 'steel'"
      keys: ["c"]
    - select: "title not contains 'kettle' and brand = 'Acme'"
      keys: ["c"]

- name: two conditions on one list may be met by different items
  files:
    products.csv: |
      sku,traits
      a,oak|round
      b,oak|square
      c,pine|round
      d,oak|round|folding
  config:
    products: {path: products.csv, key: sku}
    tags:
      traits: {type: list, separator: "|"}
  steps:
    - build: "2026-03-01"
    - select: "traits has any ('oak') and traits has any ('round')"
      keys: ["a", "d"]
    - select: "traits has all ('oak', 'round')"
      keys: ["a", "d"]
    - select: "traits has all ('oak', 'oak')"
      keys: ["a", "b", "d"]
    - select: "traits has any ('oak', 'pine') and (traits has any ('round') and traits has none ('folding'))"
      keys: ["a", "c"]

- name: an empty list or search text is refused
  files:
    products.csv: |
      sku,title,brand,sizes
      a,Rain hat,Acme,s|m
      b,Sun hat,Borg,l
  config:
    products: {path: products.csv, key: sku}
    tags:
      sizes: {type: list, separator: "|"}
  steps:
    - build: "2026-03-01"
    - select: "brand in ()"
      error: ""                                        # any 4xx: the wording is free
    - select: "brand not in ()"
      error: ""
    - select: "brand = 'Acme' and sizes has none ()"
      error: ""
    - select: "title not contains ''"
      error: ""
    - select: ""
      keys: ["a", "b"]

- name: percent, underscore, backslash and quote are plain text
  files:
    products.csv: |
      sku,title
      a,40% wool
      b,400 wool
      c,peg_x
      d,peg-x
      e,left\right
      f,baker's tin
  config:
    products: {path: products.csv, key: sku, title: title}
  steps:
    - build: "2026-03-01"
    - select: "title starts with '40%'"
      keys: ["a"]
    - select: "title ends with '_x'"
      keys: ["c"]
    - select: "title not contains '_'"
      keys: ["a", "b", "d", "e", "f"]
    - select: "title contains '\\'"                    # one backslash in the rule
      keys: ["e"]
    - select: "title = 'left\\right'"
      keys: ["e"]
    - select: "title = 'baker''s tin'"
      keys: ["f"]

- name: zero and false are values, not missing
  files:
    products.csv: |
      sku,stock,fragile
      a,0,false
      b,4,true
      c,,
  config:
    products: {path: products.csv, key: sku}
    tags:
      fragile: {type: bool}
  steps:
    - build: "2026-03-01"
    - select: "stock = 0"
      keys: ["a"]
    - select: "stock != 0"
      keys: ["b", "c"]
    - select: "stock < 1"
      keys: ["a"]
    - select: "stock is missing or fragile is missing"
      keys: ["c"]
    - select: "not fragile"
      keys: ["a", "c"]
    - select: "not fragile and fragile is not missing"
      keys: ["a"]

- name: price bounds are exact, with no rounding on either side
  files:
    products.csv: |
      sku,price
      a,6.99
      b,7
      c,16.35
      d,16.36
      e,0.29
  config:
    products: {path: products.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - select: "price >= 7"
      keys: ["b", "c", "d"]
    - select: "price between 7 and 16.35"
      keys: ["b", "c"]
    - select: "price > 16.35"
      keys: ["d"]
    - select: "price in (0.29, 7.00)"
      keys: ["b", "e"]
    - select: "price between 6.991 and 16.359"         # bounds finer than the column
      keys: ["b", "c"]
    - select: "price = 16.351"
      keys: []

- name: a date compared with a time means that whole local day
  files:
    products.csv: |
      sku,added
      a,2026-02-10T04:59:59Z
      b,2026-02-10T05:00:00Z
      c,2026-02-11T04:59:59Z
      d,2026-02-11T05:00:00Z
      e,
  config:
    timezone: America/New_York                         # b opens 10 February there, and c closes it
    products: {path: products.csv, key: sku}
    tags:
      added: {type: time}
  steps:
    - build: "2026-03-01"
    - select: "added = '2026-02-10'"
      keys: ["b", "c"]
    - select: "added != '2026-02-10'"
      keys: ["a", "d", "e"]
    - select: "added > '2026-02-10'"
      keys: ["d"]
    - select: "added < '2026-02-10'"
      keys: ["a"]
    - select: "added between '2026-02-09' and '2026-02-10'"
      keys: ["a", "b", "c"]

- name: a page that ends inside a tie keeps the order and the count
  files:
    products.csv: |
      sku,stock,price
      a,2,30
      b,,5
      c,2,10
      d,9,40
      e,2,20
  config:
    products: {path: products.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - call: POST /select
      body: {rule: "", sort: ["-stock", "price"], limit: 2}
      want: {count: 5, items: [{key: "d"}, {key: "c"}]}
    - call: POST /select
      body: {rule: "", sort: ["-stock", "price"], limit: 5}
      want: {count: 5, items: [{key: "d"}, {key: "c"}, {key: "e"}, {key: "a"}, {key: "b"}]}
    - call: POST /select                               # missing is last in this direction too
      body: {rule: "", sort: ["stock", "-price"], limit: 5}
      want: {count: 5, items: [{key: "a"}, {key: "e"}, {key: "c"}, {key: "d"}, {key: "b"}]}
