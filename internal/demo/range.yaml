# What the demo shop sells. Brands are invented, and run from budget to premium.
# A type is [its name in the tree, its name in a title, a usual price]. An outline is an SVG path, 24 units square.
- name: Women
  code: WO
  merchant: clothing-merchant
  sizes: [S, M, L, XL]
  outline: M9 3h2l1 2 1-2h2v5l-1 2 5 11H5l5-11-1-2z
  returns: 0.2
  brands: [Pennywhistle, Daisy Row, Marlowe Lane, Ottoline, Juniper & Wren, Selvique, Maison Orvelle]
  categories:
    - {name: Dresses, materials: [Linen, Cotton, Viscose, Silk], details: [Petite, Regular, Tall, Belted, Tiered],
       types: [[Midi Dresses, Midi Dress, 59], [Maxi Dresses, Maxi Dress, 72], [Shirt Dresses, Shirt Dress, 55], [Wrap Dresses, Wrap Dress, 64]]}
    - {name: Knitwear, materials: [Merino, Cotton, Cashmere, Alpaca], details: [Relaxed Fit, Cropped, Ribbed, Cable Knit],
       types: [[Cardigans, Cardigan, 54], [Sweaters, Crew Sweater, 48], [Turtlenecks, Turtleneck, 45]]}
    - {name: Coats, materials: [Wool, Cotton, Recycled Nylon], details: [Longline, Hooded, Lined, Oversized],
       types: [[Trench Coats, Trench Coat, 135], [Parkas, Parka, 150], [Quilted Jackets, Quilted Jacket, 89]]}
- name: Men
  code: ME
  merchant: clothing-merchant
  sizes: [S, M, L, XL]
  outline: M9 4l3 2 3-2 6 4-2 3-2-1v10H7V10l-2 1-2-3z
  returns: 0.14
  brands: [Plainsman Goods, Tolliver, Brackwater, Corwin & Pike, Ashgarth, Hallam Forge, Lucan Verdi]
  categories:
    - {name: Shirts, materials: [Cotton, Linen, Hemp], details: [Slim Fit, Regular Fit, Relaxed Fit, Tall],
       types: [[T-Shirts, T-Shirt, 19], [Polo Shirts, Polo Shirt, 32], [Casual Shirts, Button-Down Shirt, 44]]}
    - {name: Trousers, materials: [Cotton, Corduroy, Twill], details: [Slim Leg, Straight Leg, Tapered, Stretch],
       types: [[Chinos, Chinos, 49], [Cargo Trousers, Cargo Trousers, 54], [Shorts, Shorts, 29]]}
    - {name: Jackets, materials: [Wool, Canvas, Leather, Recycled Nylon], details: [Lined, Lightweight, Water-Resistant],
       types: [[Bomber Jackets, Bomber Jacket, 95], [Field Jackets, Field Jacket, 120], [Blazers, Blazer, 140]]}
- name: Shoes & Bags
  code: SB
  outline: M5 9h3a4 5 0 018 0h3l1 12H4zm5 0h4a2 3 0 00-4 0z
  returns: 0.17
  brands: [Stridelark, Cobble Yard, Wendover Last, Tamsin Roe, Fellgait, Calzavera]
  categories:
    - {name: Shoes, sizes: [EU38, EU40, EU42, EU44], materials: [Leather, Suede, Canvas], details: [Women's, Men's, Unisex, Wide Fit],
       types: [[Sneakers, Sneakers, 68], [Ankle Boots, Ankle Boots, 110], [Loafers, Loafers, 85], [Sandals, Sandals, 42]]}
    - {name: Bags, materials: [Leather, Canvas, Recycled Nylon], details: [Small, Medium, Large, with Laptop Sleeve],
       types: [[Backpacks, Backpack, 62], [Totes, Tote Bag, 48], [Weekend Bags, Weekend Bag, 98]]}
- name: Home
  code: HO
  merchant: home-merchant
  outline: M9 3h6l4 9h-6v7h3v2H8v-2h3v-7H5z
  returns: 0.06
  brands: [Nookwise, Homely Acre, Fernhollow, Linden & Loam, Sorrelby, Atelier Vessa]
  categories:
    - {name: Bedding, materials: [Cotton, Linen, Bamboo], details: [Twin, Full, Queen, King],
       types: [[Duvet Covers, Duvet Cover, 69], [Sheets, Sheet Set, 55], [Quilts, Quilt, 95]]}
    - {name: Lighting, materials: [Brass, Glass, Rattan, Steel], details: [Dimmable, with Bulb, Small, Large],
       types: [[Table Lamps, Table Lamp, 58], [Floor Lamps, Floor Lamp, 125], [Pendant Lights, Pendant Light, 88]]}
    - {name: Furniture, materials: [Oak, Walnut, Pine, Steel], details: [Compact, Wide, Flat-Packed, Assembled],
       types: [[Coffee Tables, Coffee Table, 220], [Bookcases, Bookcase, 180], [Desks, Desk, 290], [Dining Chairs, Dining Chair, 115]]}
- name: Kitchen
  code: KI
  merchant: home-merchant
  outline: M11 5h2v2h5v2H6V7h5zM2 10h20v2h-3v7H5v-7H2z
  returns: 0.05
  brands: [Pantrymate, Simmerly, Oaken Ladle, Brindlecook, Ferrovane, Cuivrelle]
  categories:
    - {name: Cookware, materials: [Cast Iron, Stainless Steel, Copper, Aluminium], details: [20 cm, 24 cm, 28 cm, with Lid],
       types: [[Frying Pans, Frying Pan, 39], [Saucepans, Saucepan, 44], [Casseroles, Casserole, 85]]}
    - {name: Tableware, materials: [Stoneware, Porcelain, Glass], details: [Set of 2, Set of 4, Set of 6],
       types: [[Mugs, Mugs, 22], [Plates, Dinner Plates, 36], [Bowls, Bowls, 28]]}
    - {name: Coffee & Tea, materials: [Stainless Steel, Glass, Ceramic], details: [500 ml, 1 L, 1.5 L],
       types: [[Kettles, Kettle, 46], [Coffee Presses, Coffee Press, 31], [Teapots, Teapot, 27]]}
- name: Electronics
  code: EL
  outline: M5 5h14v11H5zm2 2v7h10V7zM2 17h20v2H2z
  returns: 0.09
  brands: [Voltling, Pixelbrook, Ohmward, Kestrion, Tonehaven, Aurelic Labs]
  categories:
    - {name: Audio, details: [Noise Cancelling, 30-Hour Battery, Splashproof, 2nd Generation],
       types: [[Headphones, Wireless Headphones, 99], [Earbuds, Wireless Earbuds, 69], [Speakers, Portable Speaker, 79]]}
    - {name: Computing, details: [USB-C, Wireless, Compact, Pro],
       types: [[Keyboards, Keyboard, 59], [Mice, Mouse, 29], [Webcams, Webcam, 64], [Monitors, 27-Inch Monitor, 260]]}
    - {name: Charging, details: [20 W, 45 W, 65 W, 100 W],
       types: [[Power Banks, Power Bank, 35], [Chargers, Wall Charger, 22], [Cables, Braided Cable, 11]]}
- name: Outdoors
  code: OU
  outline: M12 4l10 16h-7l-3-7-3 7H2z
  returns: 0.07
  brands: [Trailpenny, Campwick, Larchridge, Scree & Tarn, Norrfjord, Altavento]
  categories:
    - {name: Camping, materials: [Ripstop, Recycled Nylon, Canvas], details: [Ultralight, 3-Season, 4-Season, Double],
       types: [[Tents, Tent, 190], [Sleeping Bags, Sleeping Bag, 85], [Hammocks, Hammock, 45]]}
    - {name: Fitness, materials: [Cork, Rubber, Foam], details: [Non-Slip, Travel Size, Extra Firm],
       types: [[Yoga Mats, Yoga Mat, 34], [Rollers, Massage Roller, 21], [Balance Boards, Balance Board, 49]]}
    - {name: Garden, materials: [Steel, Copper, Recycled Plastic], details: [Small, Large, Weatherproof],
       types: [[Planters, Planter, 26], [Watering Cans, Watering Can, 24], [Lanterns, Solar Lantern, 29]]}
- name: Kids
  code: KD
  outline: M8 4h8v7H8zM3 12h8v8H3zm10 0h8v8h-8z
  returns: 0.05
  brands: [Tumblepip, Little Otter Co, Wobbleton, Acorn Attic, Petit Minou]
  categories:
    - {name: Toys, materials: [Beech, Bamboo, Recycled Plastic], details: [Ages 1+, Ages 3+, Ages 6+],
       types: [[Building Sets, Building Set, 32], [Puzzles, Puzzle, 15], [Toy Trains, Train Set, 42]]}
    - {name: Kids' Clothing, materials: [Cotton, Fleece, Merino], details: [1-2 Years, 3-5 Years, 6-8 Years],
       types: [[Pyjamas, Pyjamas, 21], [Hoodies, Hoodie, 26], [Leggings, Leggings, 13]]}
- name: Beauty
  code: BE
  outline: M9 3h7v2h-3v2h1v2l3 2v10H7V11l3-2V7h1V5H9z
  returns: 0.02
  colourless: true
  brands: [Dewdrop Daily, Mossmilk, Saltfern, Verbena Hall, Éclavie]
  categories:
    - {name: Skin Care, details: [30 ml, 50 ml, 100 ml, Fragrance-Free],
       types: [[Serums, Vitamin C Serum, 29], [Moisturisers, Day Crème, 24], [Cleansers, Gel Cleanser, 15], [Sunscreen, Sunscreen SPF 50, 18]]}
    - {name: Hair & Body, details: [250 ml, 500 ml, Refill, Travel Size],
       types: [[Shampoo, Shampoo, 12], [Conditioner, Conditioner, 13], [Body Wash, Body Wash, 9]]}
