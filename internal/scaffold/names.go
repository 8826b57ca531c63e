package scaffold

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/assort-dev/assort/tags"
)

// What names suggest. Each pattern is matched against the result of words.
var (
	productKeyName = regexp.MustCompile(`^(sku|asin|ean|upc|gtin|isbn|matnr|货号|` +
		`(product|prod|(line_?)?item|sku|art|article|artikel|material|part|goods|variant|stock|商品|产品)_?(id|key|code|no|nr|num|number|nummer|sku|ref|编号|编码))$`)
	idName           = regexp.MustCompile(`(^|_)(id|key|code|no|nr|number|sku|uuid|ref)$|编号$|编码$`)
	bareIDName       = regexp.MustCompile(`^(id|key|code|no|uuid|ref)$`)
	titleName        = regexp.MustCompile(`^((product|item|sku|goods|article)_?)?(title|name|nom|nombre|nome|titel|titre)(_[a-z]{2})?$|^(商品|产品)?(名称|标题)$`)
	descriptionName  = regexp.MustCompile(`^((product|item|material|article|artikel)_?)?(description|desc|bezeichnung|kurztext|d[eé]signation|libell[eé]|descripci[oó]n|maktx)$`)
	codeName         = regexp.MustCompile(`(^|_)(bar_?code|ean\d*|upc|gtin\d*|isbn\d*|zip|post(al)?_?code|plz|phone)(_|$)|条码|邮编`)
	deviceName       = regexp.MustCompile(`^(meter|device|sensor|machine|station)$`)
	notCategoryName  = regexp.MustCompile(`(^|_)(tax|vat|shipping|valuation|posting)(_|$)`)
	categoryName     = regexp.MustCompile(`[ck]at[eé]gor|department|warengruppe|famille|(^|_)(sub_?)?(dept|division|class|family|aisle|cat\d?)(_|$)|^((custom_)?product|item)_(type|group|line)$|^(material|article|artikel)_?(group|gruppe)$|类目|分类|品类`)
	amountName       = regexp.MustCompile(`^(amount|revenue|sales|gmv|(line_)?total|(line_?item_)?(qty|quantity)|units|views|clicks|impressions|visits|(net|gross|order|sales?|total)_(amount|value|sales|revenue)|金额|数量|销量)$`)
	averageName      = regexp.MustCompile(`^(rating|score|stars|(unit_)?price|评分)$`)
	personName       = regexp.MustCompile(`^(customer|user|household|buyer|visitor|member|client|shopper|用户|客户)_?(id|key|no|number)?$`)
	eventTimeName    = regexp.MustCompile(`order|transaction|event|invoice|purchase|sold|created|^(time|timestamp|ts|date|day|dt)$`)
	defaultSheetName = regexp.MustCompile(`^(sheet|tabelle|feuil|hoja|工作表|data|export)_?\d*$`)
	productsFile     = regexp.MustCompile(`^(.*_)?(products?|items?|catalog(ue)?|goods|articles?|artikel\w*|skus?|商品|产品)(_export)?(_?\d+)*$`)
	eventsFile       = regexp.MustCompile(`order|sales|transaction|event|traffic|click|purchase|订单`)

	humpInName   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	betweenWords = regexp.MustCompile(`[^\pL\pM\pN]+`)
)

// words spells "Product ID" and "productId" alike, as product_id.
func words(name string) string {
	name = tags.Key(humpInName.ReplaceAllString(name, "${1}_${2}"))
	return strings.Trim(betweenWords.ReplaceAllString(name, "_"), "_")
}

// stem names a file, folder or glob by its last part that is no pattern or partition.
func stem(path string) string {
	for path = filepath.Clean(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		if !strings.Contains(name, "=") && words(name) != "" {
			return words(name)
		}
	}
	return "source"
}

// namespace hands out names that differ in more than letter case.
type namespace map[string]bool

// take reports whether the name was still free.
func (n namespace) take(name string) bool {
	taken := n[tags.Key(name)]
	n[tags.Key(name)] = true
	return !taken
}

// fresh returns the name, with a number if it is taken.
func (n namespace) fresh(name string) string {
	for try, i := name, 2; ; try, i = fmt.Sprint(name, "_", i), i+1 {
		if n.take(try) {
			return try
		}
	}
}
