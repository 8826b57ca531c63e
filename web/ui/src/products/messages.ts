import { messages } from '../kit/language'

export const useProductMessages = messages(
  {
    products: 'Products',
    product: 'Product',
    actions: 'Actions',
    score: 'Score',
    sortBy: (tag: string) => `Sort by ${tag}`,
    pools: 'In pools',
    noPools: 'No published pool holds this product.',
    tags: 'Tags',
    filter: 'Filter tags',
    gone: 'This product is not in the catalogue',
  },
  {
    products: '商品',
    product: '商品',
    actions: '操作',
    score: '得分',
    sortBy: (tag) => `按${tag}排序`,
    pools: '所在商品池',
    noPools: '没有已发布的商品池包含此商品。',
    tags: '标签',
    filter: '筛选标签',
    gone: '商品库中没有此商品',
  },
)
