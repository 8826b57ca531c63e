package synthetic

import "strings"

var (
	departmentNames = strings.Fields(`Clothing Home Electronics Grocery Beauty Kitchen Sports Toys Shoes Garden
		Pets Baby Office Tools Health Automotive Books Jewellery Luggage Crafts`)
	things = strings.Fields(`Jacket Lamp Headphones Coffee Serum Skillet Racket Puzzle Sneakers Planter Leash Stroller
		Notebook Drill Thermometer Charger Atlas Bracelet Backpack Yarn Shirt Blanket Speaker Tea Shampoo Kettle Helmet
		Robot Boots Hose Bowl Bottle Stapler Wrench Bandage Wiper Cookbook Earrings Suitcase Easel Dress Cushion Keyboard
		Granola Lipstick Blender Tent Kite Sandals Trowel Harness Bib Folder Clamp Scale Polish Journal Pendant Wallet
		Brush Scarf Mirror Camera Chocolate Lotion Teapot Paddle Train Slippers Lantern Collar Cradle Marker Ladder
		Pillow Compressor Calendar Watch Satchel Canvas`)
	qualities = strings.Fields(`Classic Premium Slim Compact Portable Organic Waterproof Lightweight Vintage Modern Deluxe
		Wireless Foldable Essential Soft Large Mini Rugged Adjustable Insulated Handmade Everyday Professional Rechargeable
		Breathable Stackable Quiet Reversible Ergonomic Seamless Padded Rustic Nordic Tropical Luminous Oversized`)
	materials = strings.Fields(`Cotton Steel Black White Leather Bamboo Ceramic Wool Glass Blue Oak Silicone Linen Red
		Aluminium Green Copper Velvet Walnut Denim Marble Grey Carbon Silk Cork Titanium Amber Ivory`)
	uses = strings.Split("for Home,2-Pack,for Women,for Men,Gift Set,for Kids,for Travel,with Case,New Season,"+
		"Family Size,for Outdoors,Limited Edition,Set of 4,with Refill,for Beginners,Value Bundle", ",")
	chineseQualities = strings.Fields(`新款 家用 纯棉 加厚 便携 儿童 进口 有机 防水 无线 大容量 男士 女士 夏季 冬季 简约 复古 不锈钢 智能 迷你`)
	chineseThings    = strings.Fields(`牛奶 连衣裙 保温杯 耳机 绿茶 运动鞋 背包 台灯 奶粉 面膜 炒锅 毛巾 充电器 积木 酸奶 枕头 雨伞 键盘 饼干 外套`)
)

// categoryNames has a name for each leaf, which ends in the thing that it sells.
func categoryNames() []string {
	names := make([]string, leaves)
	for i := range names {
		names[i] = qualities[i/len(things)] + " " + things[i%len(things)]
	}
	return names
}

func brandNames() []string {
	starts := strings.Fields("Al Bel Cor Dun El Fen Gal Hal Is Jor Kel Lum Mar Nor Os Pel Quin Ros Sol Tor Ul Ver Wil Yar Zen")
	middles := strings.Fields("a e i o u ar en il or um an ev it ol us")
	ends := strings.Fields("da via ton mere lex ra wick no ford lia tek by sk mont")
	names := make([]string, brands)
	for i := range names {
		// The stride is coprime to the number of combinations, so no name repeats.
		n := i * 1021
		names[i] = starts[n%len(starts)] + middles[n/len(starts)%len(middles)] + ends[n/len(starts)/len(middles)%len(ends)]
	}
	return names
}

// codes returns n different values for an enum or a list, such as "slim_oak".
func (c *Catalogue) codes(n int) []string {
	codes := make([]string, n)
	for i, pair := range c.random.Perm(len(qualities) * len(materials))[:n] {
		codes[i] = strings.ToLower(qualities[pair%len(qualities)] + "_" + materials[pair/len(qualities)])
	}
	return codes
}
