# What the docs' examples take for granted.
cat > products.csv <<END
sku,title,brand,department,category,price,rating,return_rate,seller,listed
0042,Green tea,Acme,Drinks,Tea,4.5,4.6,0.01,acme,2026-01-15
0117,Black tea,Acme,Drinks,Tea,7.2,4.8,0.02,acme,2026-02-01
0300,Espresso beans,Borg,Drinks,Coffee,18.9,4.7,0.01,borg,2025-06-20
A1,Wooden train,Acme,Toys,Trains,24,4.2,0.08,acme,2025-11-30
A2,Red kite,Cora,Toys,Kites,12,3.9,0.04,cora,2026-02-14
END
printf 'sku,stock\n0042,12\n0117,3\n0300,40\nA1,7\nA2,0\n' > stock.csv
cat > traffic.csv <<END
sku,at,visitor,event,amount
0042,2026-02-20 10:00:00,v1,buy,180
0117,2026-02-21 11:00:00,v2,buy,144
A1,2026-02-22 12:00:00,v1,view,0
0042,2026-03-01 09:00:00,v3,buy,9
END
printf 'meter,site\nm1,East\n' > sites.csv
printf 'meter,read_at,litres\nm1,2026-03-01 00:00:00,100\nm1,2026-03-01 01:00:00,130\n' > readings.csv
assort build --day 2026-03-01
assort select "rating > 4.5" --out bestsellers.xlsx
assort teams add garden
assort pools save clearance --rule "stock = 0"
assort pools publish clearance
assort pools save summer --rule "stock > 0"
assort pools publish summer
printf 'sku,promo_price\nA1,18\n' > acme.csv
