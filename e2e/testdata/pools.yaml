# Situations with pools that have tripped up selection tools. cases_test.go describes the format.

- name: a saved relative date moves with each build
  files:
    products.csv: |
      sku,listed
      a,2026-02-22
      b,2026-02-23
      c,2026-03-01
      d,2026-03-02
  config:
    products: {path: products.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - call: PUT /pools/fresh
      body: {rule: "listed within 7 days", sort: ["listed"]}
    - call: POST /pools/fresh/publish
      body: {force: true}
    - call: GET /pools/fresh/members
      want: {count: 3, keys: ["a", "b", "c"]}
    - build: "2026-03-02"                              # the same file, a day later
    - call: GET /pools/fresh/members
      want: {count: 3, keys: ["b", "c", "d"]}
    - call: GET /pools/fresh/members?day=2026-03-01
      want: {count: 3, keys: ["a", "b", "c"]}
    - select: "listed < today - 7"
      keys: ["a"]

- name: a saved rule whose tag has gone is an error that names it
  files:
    products.csv: |
      sku,brand,glaze
      a,Acme,matt
      b,Acme,gloss
  config:
    products: {path: products.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - call: PUT /pools/plain
      body: {rule: "brand = 'Acme' and glaze != 'gloss'"}
    - write: {products.csv: "sku,brand\na,Acme\nb,Acme\n"}
    - build: "2026-03-02"
    - call: POST /pools/plain/publish                  # must not become a pool of a and b
      body: {force: true}
      error: glaze
    - select: "brand = 'Acme' or glaze = 'matt'"
      error: glaze
    - select: "brand = 'Acme'"
      keys: ["a", "b"]

- name: a pool follows a change to the pool that it names
  files:
    products.csv: |
      sku,brand,price
      a,Acme,1
      b,Borg,2
      c,Cora,3
  config:
    products: {path: products.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - call: PUT /pools/blocked
      body: {rule: "brand = 'Acme'"}
    - call: POST /pools/blocked/publish
      body: {force: true}
    - call: PUT /pools/offer
      body: {rule: "not in pool 'blocked'", sort: ["price"]}
    - call: POST /pools/offer/publish
      body: {force: true}
    - call: PUT /pools/blocked
      body: {rule: "brand = 'Borg'"}
    - call: GET /pools/offer/members                   # a draft changes nothing yet
      want: {count: 2, keys: ["b", "c"]}
    - call: POST /pools/blocked/publish
      body: {force: true}
    - call: GET /pools/offer/members
      want: {count: 2, keys: ["a", "c"]}
    - select: "in pool 'offer'"
      keys: ["a", "c"]

- name: keys that differ only in leading zeros are different products
  files:
    products.csv: |
      sku,price
      0042,1
      042,2
      42,3
    stock.csv: |
      sku,units
      42,8
      0042,5
  config:
    products: {path: products.csv, key: sku}
    sources:
      - {name: stock, path: stock.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - select: ""
      keys: ["0042", "042", "42"]
    - select: "units = 5"
      keys: ["0042"]
    - select: "units is missing"
      keys: ["042"]
    - call: PUT /pools/codes
      body: {rule: "", sort: ["price"], exclude: ["42"]}
    - call: POST /pools/codes/publish
      body: {force: true}
    - call: GET /pools/codes/members
      want: {count: 2, keys: ["0042", "042"]}

- name: a pinned product counts toward its brand's cap and appears once
  files:
    products.csv: |
      sku,brand,score
      a,Acme,90
      b,Acme,80
      c,Borg,70
      d,Acme,60
      e,Cora,50
      f,Dune,40
  config:
    products: {path: products.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - call: PUT /pools/shelf
      body: {rule: "", sort: ["-score"], limit: 4, caps: [{per: brand, max: 2}], include: ["d"]}
    - call: POST /pools/shelf/publish
      body: {force: true}
      want: {count: 4}
    - call: GET /pools/shelf/members
      want: {count: 4, keys: ["d", "a", "c", "e"]}
    - call: GET /pools/shelf/explain?key=b
      want: {member: false}

- name: quotas differ by value, a pin must pass require, and a pool is empty before its launch
  files:
    products.csv: |
      sku,cat,sales,recalled
      a,x,9,false
      b,x,8,false
      c,x,7,false
      d,y,6,false
      e,y,5,false
      f,y,4,true
  config:
    products: {path: products.csv, key: sku, category: [cat]}
    require: "not recalled"
  steps:
    - build: "2026-03-01"
    - call: PUT /pools/shelf
      body: {rule: "", sort: ["-sales"], caps: [{per: cat, max: 1, overrides: {x: 2}}], include: ["f"]}
    - call: POST /pools/shelf/publish
      body: {force: true}
    - call: GET /pools/shelf/members
      want: {keys: ["a", "b", "d"]}
    - call: PUT /pools/later
      body: {rule: "", starts: "2099-01-01T00:00:00Z"}
    - call: POST /pools/later/publish
      body: {force: true}
    - call: GET /pools/later/members
      want: {count: 0}
