# What the shop's staff set up. Each body is sent to the API as it stands.
teams: [storefront, marketing]

users:
  - {name: category-manager, role: operator, teams: [storefront]}
  - {name: campaign-lead, role: approver, teams: [marketing]}
  - {name: analyst, role: viewer}
  - {name: clothing-merchant, role: merchant}
  - {name: home-merchant, role: merchant}

# Versions, oldest first. Each is saved after the build of `ago` days before today, or without it after the first.
pools:
  - name: running-low
    body:
      description: Selling well, with under a week of stock left
      team: storefront
      rule: units_30d >= 5 and days_of_cover < 7
      sort: [days_of_cover]
  - name: best-sellers
    body:
      description: "The home page: this week's best, one size of each, with no brand crowding it"
      team: storefront
      rule: units_7d > 0 and rating >= 4
      require: stock > 0
      sort: [-units_7d, -revenue_30d]
      limit: 80
      caps: [{per: style, max: 1}, {per: brand, max: 3}]
  - name: new-arrivals
    body:
      description: Listed in the last two weeks, and in stock
      team: storefront
      rule: listed within 14 days and stock > 0
      sort: [-listed, -views_7d]
  - name: trending-now
    body:
      description: The most seen in the last 15 minutes
      team: storefront
      rule: stock > 0
      sort: [-views_15m, -views_7d]
      limit: 24
      caps: [{per: style, max: 1}]
  - name: paid-ads
    body:
      description: "Worth paying to show: scored within each category, with a quota for each department"
      team: marketing
      rule: margin >= 0.45 and units_30d >= 2 and not return_rate > 0.3 and not in pool 'running-low'
      require: stock > 0
      score:
        parts: [{tag: revenue_30d, weight: 0.6}, {tag: rating, weight: 0.3}, {tag: return_rate, weight: -0.1}]
        within: category
      limit: 300
      caps: [{per: style, max: 1}, {per: department, max: 30, overrides: {Women: 60, Men: 50, Beauty: 10}}]
  - name: best-sellers
    ago: 6
    body:
      description: "The home page: this week's best, one size of each, with no brand or department crowding it"
      note: Twenty more places, and no department may take over
      rule: units_7d > 0 and rating >= 4
      require: stock > 0
      sort: [-units_7d, -revenue_30d]
      limit: 100
      caps: [{per: style, max: 1}, {per: brand, max: 3}, {per: department, max: 15, overrides: {Women: 25}}]
  - name: full-size-runs
    ago: 0
    draft: true
    body:
      description: "For the newsletter: well-rated styles that have every size in stock"
      team: marketing
      rule: sizes_in_stock = 4 and rating >= 4.3 and not clearance
      sort: [-revenue_30d]
      limit: 40
      caps: [{per: style, max: 1}]

# The demo adds its dates, and the merchants' proposals.
promotion:
  description: Merchants propose products at a fifth off or more
  team: marketing
  rule: not clearance
  require: stock > 0
  sort: [-revenue_30d]
  limit: 200
  proposals:
    owner: seller
    fields:
      - {name: promo_price, type: decimal, required: true, description: The price during the sale}
      - {name: units, type: int, description: How many you set aside}
    conditions:
      - {name: a fifth off, rule: promo_price <= list_price * 0.8}
      - {name: enough units, rule: units is missing or units >= 10}

views:
  - name: Conversion by channel
    description: Exact visitors, and the share of them who bought
    query:
      source: traffic
      dimensions: [channel]
      measures:
        - {name: visitors, fn: count_distinct, of: visitor}
        - {name: buyers, fn: count_distinct, of: visitor, where: "event = 'buy'"}
        - {name: conversion, fn: ratio, of: buyers, per: visitors}
      sort: [-visitors]
  - name: Daily sales by department
    query: {source: orders, dimensions: ["time:day", department], measures: [{name: sales, fn: sum, of: amount}], top: 5}
  - name: Electricity by warehouse
    description: Use by day, unmoved by one meter's spike and another's reset
    query: {source: meters, dimensions: ["time:day", site], measures: [{name: electricity, fn: sum, of: kwh}]}
  - name: Water by warehouse
    description: East has a leak
    query: {source: meters, dimensions: ["time:day", site], measures: [{name: water, fn: sum, of: litres}]}
