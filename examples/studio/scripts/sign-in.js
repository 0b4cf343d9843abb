export default async function signIn({ page, env }) {
  await page.goto('/');
  await page.getByLabel('Email').fill('qa@alder.test');
  await page.getByLabel('Password').fill(env.STUDIO_PASSWORD);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.getByRole('navigation').waitFor();
}
