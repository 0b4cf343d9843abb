// The account is one of db/seed.js, so its password is no secret.
export default async function signIn({ page }) {
  await page.goto('/sign-in');
  await page.getByLabel('Email').fill('ines@claywork.test');
  await page.getByLabel('Password').fill('wet-clay');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.getByRole('navigation').waitFor();
}
