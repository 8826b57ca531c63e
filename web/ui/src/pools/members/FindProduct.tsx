import { QuestionCircleOutlined } from '@ant-design/icons'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Select } from 'antd'
import { useState } from 'react'
import { api, ask } from '../../api/client'
import { useAddress } from '../../kit/address'
import { useSettled } from '../../kit/settled'
import { print, test } from '../../rule/tree'
import { useCatalogue } from '../../tags/catalogue'
import { titleOf } from './items'
import { useMemberMessages } from './messages'

/** Finds a product by its key or title, to ask why it is in or out. */
export function FindProduct() {
  const t = useMemberMessages().why
  const catalogue = useCatalogue()
  const [address, change] = useAddress()
  const [typed, setTyped] = useState('')
  const wanted = typed.trim().normalize('NFC')
  const text = useSettled(wanted, 200)
  const { data } = useQuery({
    queryKey: ['find-product', catalogue.day, text],
    enabled: text !== '',
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }) => {
      const { key, title = key } = catalogue
      const { text: rule } = await print({ kind: 'any', parts: [test(key, 'starts with', text), test(title, 'contains', text)] })
      const columns = [...new Set([key, title])]
      return { text, items: (await ask(api.POST('/api/v1/select', { body: { rule, columns, limit: 8 }, signal }))).items ?? [] }
    },
  })
  const found =
    data?.text === wanted
      ? data.items.map((item) => ({ value: item.key, label: `${item.key} ${titleOf(catalogue, item) ?? ''}` }))
      : []
  // A key that the catalogue lacks has an answer too.
  const options =
    wanted && !found.some(({ value }) => value === wanted) ? [...found, { value: wanted, label: t.thisKey(wanted) }] : found
  return (
    <Select<string | null>
      className="pool-find"
      aria-label={t.find}
      placeholder={t.find}
      prefix={<QuestionCircleOutlined aria-hidden className="muted" />}
      suffixIcon={null}
      virtual={false}
      showSearch={{ searchValue: typed, onSearch: setTyped, filterOption: false }}
      notFoundContent={t.findAbout}
      value={null}
      options={options}
      onChange={(product) => {
        setTyped('')
        change({ product: product ?? undefined, on: address.get('day') ?? undefined })
      }}
    />
  )
}
