import { useAppMessages } from '../app/messages'
import { useAddress } from '../kit/address'
import { Card, Page } from '../kit/layout'
import { Loaded } from '../kit/states'
import { useProducts } from '../products/pages'
import { ProductDrawer } from '../products/ProductDrawer'
import { ProductTable } from '../products/ProductTable'
import { RuleEditor } from '../rule/RuleEditor'
import { useCatalogue } from '../tags/catalogue'
import { WithCatalogue } from '../tags/WithCatalogue'

export default function Select() {
  return (
    <Page title={useAppMessages().screens.select}>
      <WithCatalogue>
        <Selection />
      </WithCatalogue>
    </Page>
  )
}

function Selection() {
  const [address, change] = useAddress()
  const rule = address.get('rule') ?? ''
  const columns = useCatalogue().category
  const { query, onEnd } = useProducts({ rule, columns })
  return (
    <>
      <Card>
        <RuleEditor value={rule} onChange={(rule) => change({ rule }, { typing: true })} />
      </Card>
      <Card flush>
        <Loaded query={query}>
          {(items) => <ProductTable items={items} columns={columns} onEnd={onEnd} onOpen={(product) => change({ product })} />}
        </Loaded>
      </Card>
      <ProductDrawer product={address.get('product')} onClose={() => change({ product: undefined })} />
    </>
  )
}
