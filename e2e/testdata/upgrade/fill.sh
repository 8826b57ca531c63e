# Stores one of everything, after the manual's setup.sh.
assort pools save summer --sort -revenue_30d --cap brand=1 --include A2
assort pools publish summer --force
cat > june.yaml <<END
rule: department = 'Toys'
proposals: {deadline: 2099-01-01T00:00:00Z, fields: [{name: promo_price, type: decimal, required: true}]}
END
assort pools save june --file june.yaml
echo a-long-enough-password | assort users add acme --role merchant
assort proposals submit june --merchant acme --file acme.csv
assort proposals accept june --through 1
assort pools publish june
assort tokens create storefront --pools summer > token.txt
assort query --source traffic --by brand --measure count --save visits
assort streams send meters readings.csv
assort live set 0042 stock=0
assort build --day 2026-03-02
assort live set 0300 stock=39
