import hooks from 'eslint-plugin-react-hooks'
import typescript from 'typescript-eslint'

export default typescript.config({ ignores: ['dist', 'src/api/schema.d.ts'] }, typescript.configs.strict, {
  plugins: { 'react-hooks': hooks },
  rules: {
    'react-hooks/rules-of-hooks': 'error',
    'react-hooks/exhaustive-deps': 'error',
    eqeqeq: ['error', 'always', { null: 'ignore' }],
    'no-restricted-syntax': [
      'error',
      { selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]', message: 'Product text shows as text.' },
      { selector: 'MemberExpression[property.name="innerHTML"]', message: 'Product text shows as text.' },
    ],
  },
})
