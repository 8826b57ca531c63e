# What happens when files change between builds. cases_test.go describes the format.

- name: a rule over a tag that has gone is refused, and a broken file leaves yesterday served
  files:
    products.csv: "sku,brand,glaze\n0042,Acme,matt\n42,Acme,gloss\n"
  config:
    products: {path: products.csv, key: sku}
  steps:
    - build: "2026-03-01"
    - select: "glaze = 'matt'"
      keys: ["0042"]
    - write: {products.csv: "sku,brand\n0042,Acme\n42,Borg\n"}
    - build: "2026-03-02"
    - select: "brand = 'Acme' or glaze = 'matt'"
      error: glaze
    - write: {products.csv: "code,brand\n1,Acme\n"}
    - build: "2026-03-03"
      error: sku
    - call: GET /tags
      want: {day: "2026-03-02", tags: [{name: sku, type: string}, {name: brand, type: string}]}
    - select: "brand = 'Borg'"
      keys: ["42"]
